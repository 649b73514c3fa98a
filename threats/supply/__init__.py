"""Supply-chain forensics: a build host, its package index, and a release that is held for review."""
