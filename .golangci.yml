version: "2"

run:
  build-tags: [agents, boxes, tools]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: cmd -> hooks, finalize -> review -> ralph -> gitx.
    # Only tests may use cmd/rig, which imports none of them.
    depguard:
      rules:
        below-cmd:
          files: ["!${base-path}/cmd/**"]
          list-mode: lax
          allow: [git-dex/cmd/rig$]
          deny:
            - { pkg: git-dex/cmd, desc: cmd is the top layer }
            - { pkg: github.com/spf13/cobra, desc: only cmd parses the command line }
        product:
          files: ["!$test", "!${base-path}/cmd/rig/**"]
          deny:
            - { pkg: git-dex/cmd/rig, desc: the rig is for tests and benchmarks }
        hooks:
          files: ["${base-path}/hooks/**"]
          deny:
            - { pkg: git-dex/finalize, desc: hooks and finalize are one layer }
        finalize:
          files: ["${base-path}/finalize/**"]
          deny:
            - { pkg: git-dex/hooks, desc: hooks and finalize are one layer }
        below-hooks-and-finalize:
          files: ["${base-path}/review/**", "${base-path}/ralph/**", "${base-path}/gitx/**"]
          deny:
            - { pkg: git-dex/hooks, desc: hooks is a higher layer }
            - { pkg: git-dex/finalize, desc: finalize is a higher layer }
        below-review:
          files: ["${base-path}/ralph/**", "${base-path}/gitx/**"]
          deny:
            - { pkg: git-dex/review, desc: review is a higher layer }
        below-ralph:
          files: ["${base-path}/gitx/**"]
          deny:
            - { pkg: git-dex/ralph, desc: ralph is a higher layer }
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(exec\.(Command|CommandContext|Cmd)|os\.StartProcess|syscall\.(Exec|ForkExec))$
          msg: gitx starts git, and ralph/place every other program
        - pattern: ^shellquote\.Join$
          msg: use gitx.Quote, which also quotes a leading hash
        - pattern: ^(fmt\.Print(f|ln)?|print|println)$
          msg: emit an event, or print through cmd/ui
  exclusions:
    presets: [std-error-handling]
    rules:
      - { linters: [forbidigo], path: '_test\.go$|^cmd/rig/' }
      - { linters: [forbidigo], path: '^(gitx/[^/]+$|ralph/place/|cmd/shell/guard\.go$)', text: gitx starts git }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
