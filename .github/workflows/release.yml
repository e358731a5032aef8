name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: checks
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.1
          install-only: true
      - run: make release VERSION="$GITHUB_REF_NAME" RELEASE_URL="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - run: >-
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md
          dist/*.tar.gz dist/*.zip dist/*.deb dist/checksums.txt dist/homebrew/git-dex.rb install.sh
        env:
          GH_TOKEN: ${{ github.token }}
