spec_version: 1
name: threat-arena
type: space
runtime: fastapi
app: arena.server:create_app
port: 8000
validation:
  reward: {range: [-2.0, 10.0], floor_margin: 0.1}
  resources: {cpu: 1, memory_mb: 1024, disk_mb: 512, episode_timeout_s: 600}
  capabilities: {verifier: {kind: reward_channel}}
  types: {tags: [security]}
