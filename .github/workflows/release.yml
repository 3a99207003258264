# docs/releasing.md lists the secrets and the variable that this needs.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+", "v[0-9]+.[0-9]+.[0-9]+-*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  release:
    needs: ci
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write
    env:
      HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
      NPM_PACKAGE: ${{ vars.NPM_PACKAGE }}
    steps:
      - uses: actions/checkout@v5
        with:
          # The release notes list the commits since the last tag.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          # What users download is built from the source alone.
          cache: false
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: "~> 2.11.0"
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          PACKAGES_TOKEN: ${{ secrets.PACKAGES_TOKEN }}
      - name: Pack the npm packages
        if: vars.NPM_PACKAGE != ''
        run: |
          go run ./cmd/internal/npm -name "$NPM_PACKAGE" -repository "git+$HOMEPAGE.git"
          for folder in dist/npm/*/; do npm pack "./$folder" --pack-destination "$folder"; done
      - uses: actions/upload-artifact@v4
        if: vars.NPM_PACKAGE != ''
        with:
          name: npm
          path: dist/npm/*/*.tgz
          if-no-files-found: error

  # This is a job of its own so that it can be run again, as after an expired token, without a second release.
  npm:
    needs: release
    if: vars.NPM_PACKAGE != ''
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: npm
      - name: Publish the platforms' packages, then the one that depends on them
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          echo "${registry#*:}:_authToken=\${NPM_TOKEN}" > .npmrc
          for package in ./*-*/*.tgz ./main/*.tgz; do
            id=$(tar -xzOf "$package" package/package.json | jq -r '.name + "@" + .version')
            if [ -n "$(npm view "$id" version 2>/dev/null)" ]; then
              echo "$id is already published"
            else
              npm publish "$package"
            fi
          done
