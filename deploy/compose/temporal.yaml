# Temporal's dynamic configuration.
frontend.enableServerVersionCheck:
  - value: false
