version: "2"
run:
  build-tags: [integration]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [depguard, errorlint, misspell, modernize, unconvert]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      # Imports point from the edges to the middle: see docs/architecture.md.
      rules:
        edges:
          files: ["!**/cmd/**", "!**/internal/{cli,deploy}/**", "!$test"]
          deny:
            - {pkg: github.com/weir/weir/internal/cli, desc: only main uses the command line}
            - {pkg: github.com/weir/weir/internal/engine, desc: only the edges run the engine}
        core:
          files: ["!**/cmd/**", "!**/internal/{cli,client,complete,view,api,control,deploy,engine,store}/**", "!$test"]
          deny:
            - {pkg: github.com/weir/weir/internal/plan, desc: apps and leaves know nothing of plans}
            - {pkg: github.com/weir/weir/internal/store, desc: an app reaches the store through app.Env}
        control:
          files: ["**/internal/{control,deploy}/**", "!$test"]
          deny:
            - {pkg: net/http, desc: what the server does knows nothing of HTTP}
        catalogue:
          files: ["!**/cmd/**", "!**/internal/apps/file/**", "!$test"]
          deny:
            - {pkg: github.com/weir/weir/internal/apps, desc: only main lists the built-in apps}
formatters:
  enable: [gofmt]
