version: 2

project_name: convo

# The release workflow sets these. docs/releasing.md explains them.
env:
  - OWNER={{ envOrDefault "GITHUB_REPOSITORY_OWNER" "" }}
  - HOMEPAGE={{ envOrDefault "HOMEPAGE" "" }}
  - PACKAGES_TOKEN={{ envOrDefault "PACKAGES_TOKEN" "" }}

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

nfpms:
  - formats: [deb, rpm, apk]
    description: &description A profiler for what coding agents spend
    homepage: "{{ .Env.HOMEPAGE }}"
    maintainer: The convo authors
    license: MIT
    section: devel
    mtime: "{{ .CommitDate }}"
    contents:
      - { src: LICENSE, dst: /usr/share/doc/convo/copyright }
      - { src: README.md, dst: /usr/share/doc/convo/README.md }
      - { src: docs, dst: /usr/share/doc/convo/docs, type: tree }
      - { src: .release/man/*, dst: /usr/share/man/man1/ }
      - { src: .release/completions/convo.bash, dst: /usr/share/bash-completion/completions/convo }
      - { src: .release/completions/convo.fish, dst: /usr/share/fish/vendor_completions.d/convo.fish }
      - { src: .release/completions/convo.zsh, dst: /usr/share/zsh/vendor-completions/_convo, packager: deb }
      - { src: .release/completions/convo.zsh, dst: /usr/share/zsh/site-functions/_convo, packager: rpm }
      - { src: .release/completions/convo.zsh, dst: /usr/share/zsh/site-functions/_convo, packager: apk }

homebrew_casks:
  - description: Profiler for what coding agents spend
    homepage: "{{ .Env.HOMEPAGE }}"
    repository:
      owner: "{{ .Env.OWNER }}"
      name: homebrew-tap
      token: "{{ .Env.PACKAGES_TOKEN }}"
    # "auto" leaves out a prerelease.
    skip_upload: &skip_upload "{{ if .Env.PACKAGES_TOKEN }}auto{{ else }}true{{ end }}"
    # A cask takes no pattern here. TestManPages holds this list to the commands.
    manpages:
      - man/convo-advise.1
      - man/convo-blocks.1
      - man/convo-cache.1
      - man/convo-calls.1
      - man/convo-check.1
      - man/convo-compactions.1
      - man/convo-completion-bash.1
      - man/convo-completion-fish.1
      - man/convo-completion-powershell.1
      - man/convo-completion-zsh.1
      - man/convo-completion.1
      - man/convo-context.1
      - man/convo-daily.1
      - man/convo-doctor.1
      - man/convo-explore.1
      - man/convo-export.1
      - man/convo-forecast.1
      - man/convo-history-forget.1
      - man/convo-history-rebuild.1
      - man/convo-history.1
      - man/convo-hook.1
      - man/convo-limits.1
      - man/convo-mcp.1
      - man/convo-monthly.1
      - man/convo-prices-update.1
      - man/convo-prices.1
      - man/convo-profile.1
      - man/convo-results.1
      - man/convo-search.1
      - man/convo-sessions.1
      - man/convo-show.1
      - man/convo-stats.1
      - man/convo-statusline.1
      - man/convo-steps.1
      - man/convo-subagents.1
      - man/convo-tools.1
      - man/convo-turns.1
      - man/convo-watch.1
      - man/convo-weekly.1
      - man/convo-whatif.1
      - man/convo.1
    completions:
      bash: completions/convo.bash
      zsh: completions/convo.zsh
      fish: completions/convo.fish
    hooks:
      post:
        # The program is not signed, so macOS would refuse to run it while it is marked as downloaded.
        install: |
          system_command "/usr/bin/xattr", args: ["-dr", "com.apple.quarantine", "#{staged_path}/convo"] if OS.mac?

scoops:
  - description: *description
    homepage: "{{ .Env.HOMEPAGE }}"
    license: MIT
    directory: bucket
    repository:
      owner: "{{ .Env.OWNER }}"
      name: scoop-bucket
      token: "{{ .Env.PACKAGES_TOKEN }}"
    skip_upload: *skip_upload

release:
  prerelease: auto

checksum:
  name_template: checksums.txt

# A snapshot needs no tag and no remote.
snapshot:
  version_template: "{{ .Version }}-snapshot.{{ .ShortCommit }}"
