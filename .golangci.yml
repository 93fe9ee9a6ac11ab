version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports run one way:
      #   cmd -> worker -> workflows -> activities -> models, config
      #   cmd -> server -> models, config
      # In a lax list, an allowed package overrides a shorter denied prefix.
      rules:
        config:
          files: ["${base-path}/config/**", "!$test"]
          deny:
            - { pkg: bdx/, desc: config imports nothing else of bdx }
        models:
          files: ["${base-path}/models/**", "!$test", "!**/storetest/**"]
          list-mode: lax
          allow: [bdx/models, bdx/config]
          deny:
            - { pkg: bdx/, desc: models may import only config }
        activities:
          files: ["${base-path}/activities/**", "!$test"]
          list-mode: lax
          allow: [bdx/activities, bdx/models, bdx/config]
          deny:
            - { pkg: bdx/, desc: activities may import only models and config }
        workflows:
          files: ["${base-path}/workflows/**", "!$test"]
          list-mode: lax
          allow: [bdx/workflows, bdx/activities, bdx/models, bdx/config]
          deny:
            - { pkg: bdx/, desc: "workflows may import only activities, models and config" }
        worker:
          files: ["${base-path}/worker/**", "!$test"]
          list-mode: lax
          allow: [bdx/worker, bdx/workflows, bdx/activities, bdx/models, bdx/config]
          deny:
            - { pkg: bdx/, desc: the worker may not import the server or cmd }
        server:
          files: ["${base-path}/server/**", "!$test"]
          list-mode: lax
          allow: [bdx/server, bdx/models, bdx/config]
          deny:
            - { pkg: bdx/, desc: the server may import only models and config }
            - { pkg: os/exec, desc: the server runs no programs; a workflow does }
        viper:
          files: ["$all", "!${base-path}/config/**"]
          deny:
            - { pkg: github.com/spf13/viper, desc: Viper stays in config }
        gin:
          files: ["$all", "!${base-path}/server/**"]
          deny:
            - { pkg: github.com/gin-gonic/gin, desc: Gin stays in server }
        gorm:
          files: ["$all", "!${base-path}/models/store/**"]
          deny:
            - { pkg: gorm.io/, desc: GORM stays in models/store }
        embedded:
          files: ["$all", "!${base-path}/cmd/bdx/**", "!${base-path}/worker/embedded/**", "!${base-path}/e2e/**"]
          deny:
            - { pkg: bdx/worker/embedded, desc: it is slow to link; only cmd/bdx imports it }
            - { pkg: go.temporal.io/server, desc: the Temporal server stays in worker/embedded }
  exclusions:
    presets:
      - std-error-handling
    rules:
      - path: _test\.go$|^e2e/
        linters: [bodyclose, unparam]

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
