"""A private, throwaway Linux machine. The keeper imports this package, so keep it empty."""
