version: "2"

run:
  build-tags: [long]

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - nolintlint
    - wastedassign
  settings:
    errorlint:
      comparison: false # system calls return bare Errno values
    staticcheck:
      # ST1005 objects to capitals in error messages, but ours often start with a Java name.
      checks: [all, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022, "-QF*"]
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
