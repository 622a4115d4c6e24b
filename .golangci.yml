version: "2"

run:
  timeout: 30m

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, forbidigo, misspell, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    forbidigo:
      forbid:
      - pattern: ^time\.Sleep$
        msg: wait for an outcome, or requeue
    staticcheck:
      dot-import-whitelist: [github.com/onsi/gomega]
    revive:
      rules:
      - name: exported
        arguments: [disable-stuttering-check]
      - name: package-comments
      - name: context-as-argument
        arguments: [{allow-types-before: "*testing.T"}]
      - name: error-return
      - name: error-strings
      - name: indent-error-flow
      - name: unused-parameter
      - name: var-naming
    depguard:
      rules:
        kubernetes-and-etcd-stay-in-the-control-plane:
          files: [$all, "!**/internal/controlplane/**"]
          deny:
          - {pkg: k8s.io/kubernetes, desc: only internal/controlplane imports Kubernetes itself}
          - {pkg: go.etcd.io, desc: only internal/controlplane imports etcd}
        only-the-cli-links-the-control-plane:
          files: [$all, "!**/internal/cli/**", "!**/internal/cluster/**", "!**/internal/controlplane/**", "!**/cmd/backlot/**"]
          deny:
          - {pkg: github.com/backlot-testbed/backlot/internal/controlplane, desc: it would link Kubernetes}
          - {pkg: github.com/backlot-testbed/backlot/internal/cluster, desc: it would link Kubernetes}
          - {pkg: github.com/backlot-testbed/backlot/internal/cli, desc: it would link Kubernetes}
        api-stays-light:
          list-mode: strict
          files: ["**/api/v1alpha1/**"]
          allow: [$gostd, k8s.io/api/, k8s.io/apimachinery/]
        fakes-do-not-import-upwards:
          files: ["**/internal/fakes/**", "!$test"]
          deny:
          - {pkg: github.com/backlot-testbed/backlot/controllers, desc: imports point from controllers to fakes}
          - {pkg: github.com/backlot-testbed/backlot/internal/operator, desc: imports point from the operator to fakes}
          - {pkg: github.com/backlot-testbed/backlot/testbed, desc: imports point from testbed to fakes}
        controllers-do-not-import-upwards:
          files: ["**/controllers/**"]
          deny:
          - {pkg: github.com/backlot-testbed/backlot/internal/operator, desc: imports point from the operator to controllers}
          - {pkg: github.com/backlot-testbed/backlot/testbed, desc: imports point from testbed to controllers}
  exclusions:
    rules:
    # A deferred Close is of something that was only read.
    - linters: [errcheck]
      source: defer .*\.Close\(\)$
    # This helper closes the body when the test ends.
    - linters: [bodyclose]
      path: _test\.go$
      source: \bget\(t,

formatters:
  enable: [gci, gofmt]
  settings:
    gci:
      sections: [standard, default, localmodule]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
