version: "3"

silent: true

env:
  CGO_ENABLED: "0"
  RAPID_SEED: "1" # property tests draw the same cases every time

tasks:
  default:
    cmds:
      - ./task --list

  demo:
    desc: Open the debugger on a built-in example (./task demo -- NAME picks one)
    interactive: true
    cmds:
      - .ci/setup jdk
      - task: build
      - bin/vmdbg demo {{.CLI_ARGS}}

  build:
    desc: Build bin/vmdbg
    cmds:
      - go build -buildvcs=auto -o bin/vmdbg ./cmd/vmdbg

  install:
    desc: Install vmdbg where go install puts programs, by default ~/go/bin
    cmds:
      - go install -buildvcs=auto ./cmd/vmdbg

  dist:
    desc: Build the release archives for linux/amd64 and linux/arm64, with checksums, into dist
    cmds:
      - .ci/dist dist

  test:
    desc: Run the tests, on JDK 17
    cmds:
      - .ci/setup jdk17 sources gcc fonts asm
      - go test {{.CLI_ARGS}} ./...

  test:long:
    desc: Run the slow tests, on JDK 17, 21 and 25 and on real programs
    cmds:
      - .ci/setup jdk17 jdk21 jdk25 pinned strace sources gcc fonts gdb sqlite workloads large asm agents kotlin collections maven gradle frameworks eclipse services
      # The slow tests have the build tag long and names that start with TestLong.
      - go test -tags long -run '^TestLong' -timeout 30m {{.CLI_ARGS}} ./...

  fuzz:
    desc: Run each fuzz target for a minute (./task fuzz -- 10m sets the time)
    cmds:
      - .ci/setup jdk17
      - |
        for package in $(go list ./...); do
          for target in $(go test -list '^Fuzz' "$package" | grep '^Fuzz'); do
            echo "$package $target"
            go test -run '^$' -fuzz "^$target\$" -fuzztime {{.CLI_ARGS | default "1m"}} -fuzzminimizetime 20x "$package" || exit 1
          done
        done

  test:race:
    desc: Run the tests of the debugger and the screen under the race detector
    cmds:
      - .ci/setup jdk17 sources gcc
      # The detector needs cgo. Its pointer checks know nothing of the machine's own mapped memory.
      - CGO_ENABLED=1 go test -race -gcflags=example.com/vmdbg/...=-d=checkptr=0 {{.CLI_ARGS}} ./debugger ./debugger/command ./ui/...

  monkey:
    desc: Send random commands, keys and Ctrl-C to 200 sessions (./task monkey -- -monkey.seed N starts at another seed)
    cmds:
      - .ci/setup jdk17
      - go test -tags long -run Monkey -timeout 0 ./ui/tui ./ui/internal/monkey -monkey.sessions 100 {{.CLI_ARGS}}

  lint:
    desc: Check formatting and run go vet and golangci-lint, on tests too
    cmds:
      - |
        unformatted=$(gofmt -l .)
        [ -z "$unformatted" ] || { echo "gofmt would change:"; echo "$unformatted"; exit 1; }
      - go vet -tags long ./...
      - GOARCH=arm64 go build ./...
      - go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0 run

  bench:
    desc: Measure vmdbg beside HotSpot and jdb (./task bench -- SECTION… picks sections, -against COMMIT an earlier vmdbg as the peer)
    cmds:
      - .ci/setup jdk17 jdk25 zero gcc workloads large
      - go run -tags long ./cmd/vmdbg/internal/bench {{.CLI_ARGS}}

  recording:
    desc: Make a kept recording, for a new version of the rules (./task recording -- v2) or a new JDK 17 (-- boot)
    cmds:
      - .ci/setup jdk17 pinned
      - task: build
      - .ci/recording {{.CLI_ARGS}}

  screenshot:
    desc: Make the pictures in docs from the real program
    cmds:
      - .ci/setup jdk17 gcc
      - go run ./ui/internal/screenshot hotloop docs/screenshot.svg
      - go run ./ui/internal/screenshot native docs/native.svg
