# `make release` runs this, and sets the two variables. GoReleaser always runs in its
# snapshot mode, which needs no remote; .github/workflows/release.yml does the publishing.
version: 2
project_name: git-dex

snapshot:
  version_template: "{{ .Env.RELEASE_VERSION }}"

before:
  hooks:
    - >-
      sh -ec 'mkdir -p .build/share && cd .build/share &&
      mkdir -p man/man1 bash-completion/completions zsh/site-functions fish/vendor_conf.d &&
      CGO_ENABLED=0 go build -trimpath -ldflags "-X git-dex/cmd.version={{ .Version }}" -o ../git-dex git-dex/cmd/git-dex &&
      ../git-dex man >man/man1/git-dex.1 &&
      gzip -9nc man/man1/git-dex.1 >../git-dex.1.gz &&
      ../git-dex completion bash >bash-completion/completions/git-dex &&
      ../git-dex completion zsh >zsh/site-functions/_git-dex &&
      ../git-dex completion fish >fish/vendor_conf.d/git-dex.fish'
    - sh -c '.ci/notices >.build/NOTICES'

builds:
  - main: ./cmd/git-dex
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X git-dex/cmd.version={{ .Version }}"]

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - { src: .build/NOTICES, dst: NOTICES }
      - README.md
      - CHANGELOG.md
      - docs
      - { src: .build/share, dst: share }

checksum:
  name_template: checksums.txt

nfpms:
  - formats: [deb]
    maintainer: The git-dex authors
    description: Turn a request into checked, reviewed commits
    license: MIT
    section: vcs
    dependencies: ["git (>= 1:2.39)"]
    recommends: [bubblewrap]
    contents:
      - { src: .build/git-dex.1.gz, dst: /usr/share/man/man1/git-dex.1.gz }
      - { src: .build/share/bash-completion/completions/git-dex, dst: /usr/share/bash-completion/completions/git-dex }
      - { src: .build/share/zsh/site-functions/_git-dex, dst: /usr/share/zsh/vendor-completions/_git-dex }
      - { src: .build/share/fish/vendor_conf.d/git-dex.fish, dst: /usr/share/fish/vendor_conf.d/git-dex.fish }
      - { src: README.md, dst: /usr/share/doc/git-dex/README.md }
      - { src: docs, dst: /usr/share/doc/git-dex/docs, type: tree }
      - { src: .build/NOTICES, dst: /usr/share/doc/git-dex/NOTICES }
      - { src: LICENSE, dst: /usr/share/doc/git-dex/copyright }

brews:
  - description: Turn a request into checked, reviewed commits
    license: MIT
    url_template: "{{ .Env.RELEASE_URL }}/{{ .ArtifactName }}"
    # There is no tap. GoReleaser writes no formula unless one is named.
    repository: { owner: none, name: none }
    skip_upload: true
    install: |
      bin.install "git-dex"
      man1.install "share/man/man1/git-dex.1"
      bash_completion.install "share/bash-completion/completions/git-dex"
      zsh_completion.install "share/zsh/site-functions/_git-dex"
      (share/"fish/vendor_conf.d").install "share/fish/vendor_conf.d/git-dex.fish"
    test: |
      assert_match version.to_s, shell_output("#{bin}/git-dex --version")

release:
  disable: true
