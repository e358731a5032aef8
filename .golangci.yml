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
    # Tests may share cmd/rig, which imports none of them.
    depguard:
      rules:
        below-cmd:
          files: ["!${base-path}/cmd/**"]
          list-mode: lax
          allow: [git-dex/cmd/rig$]
          deny:
            - { pkg: git-dex/cmd, desc: cmd is the top layer }
            - { pkg: github.com/spf13/cobra, desc: only cmd parses the command line }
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
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
