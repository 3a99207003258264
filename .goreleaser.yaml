version: 2

project_name: convo

before:
  hooks:
    - rm -rf .release
    - mkdir -p .release/completions .release/man
    - sh -c 'for shell in bash zsh fish; do go run ./cmd/convo completion $shell > .release/completions/convo.$shell || exit; done'
    - sh -c 'go run ./cmd/convo completion powershell > .release/completions/convo.ps1'
    - go test ./cmd -count=1 -run ^TestManPages$ -man ../.release/man

builds:
  - main: ./cmd/convo
    env:
      - CGO_ENABLED=0
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X github.com/convo/convo/cmd.version=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      # docs/prices.md credits the sources of the embedded prices.
      - docs
      - src: .release/completions/*
        dst: completions
        strip_parent: true
      - src: .release/man/*
        dst: man
        strip_parent: true

checksum:
  name_template: checksums.txt

# A snapshot needs no tag and no remote.
snapshot:
  version_template: "{{ .Version }}-snapshot.{{ .ShortCommit }}"
