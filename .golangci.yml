version: "2"

linters:
  default: standard
  enable: [depguard, gocritic, misspell, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        # These return a problem that is already reported, so that advice can be added.
        - (github.com/gander-geo/gander/engine/step.Planner).Errorf
        - (github.com/gander-geo/gander/engine/step.Planner).Warnf
        - (*github.com/gander-geo/gander/internal/diag.Diagnostic).Hintf
        - (*github.com/gander-geo/gander/internal/diag.Diagnostic).Suggest
        - (*github.com/gander-geo/gander/engine/internal/config.decoder).report
        - (*github.com/gander-geo/gander/engine/internal/config.decoder).mismatch
        - (*github.com/gander-geo/gander/engine/internal/plan.builder).report
        - (*github.com/gander-geo/gander/engine/internal/plan.builder).errorf
        - (*github.com/gander-geo/gander/engine/internal/plan.planner).Errorf
    depguard:
      # Each folder may import only the layers below it. Tests may use any.
      rules:
        index:
          list-mode: lax
          files: ["${config-path}/index/**", "!$test"]
          deny:
            - {pkg: github.com/gander-geo/gander/, desc: index imports nothing of ours}
        geom:
          list-mode: lax
          files: ["${config-path}/geom/**", "!$test"]
          deny:
            - {pkg: github.com/gander-geo/gander/internal, desc: geom may import only index}
            - {pkg: github.com/gander-geo/gander/expr, desc: geom may import only index}
            - {pkg: github.com/gander-geo/gander/io, desc: geom may import only index}
            - {pkg: github.com/gander-geo/gander/engine, desc: geom may import only index}
            - {pkg: github.com/gander-geo/gander/cmd, desc: geom may import only index}
            - {pkg: github.com/gander-geo/gander/bench, desc: geom may import only index}
        internal:
          list-mode: lax
          files: ["${config-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/gander-geo/gander/index, desc: internal may import only geom}
            - {pkg: github.com/gander-geo/gander/expr, desc: internal may import only geom}
            - {pkg: github.com/gander-geo/gander/io, desc: internal may import only geom}
            - {pkg: github.com/gander-geo/gander/engine, desc: internal may import only geom}
            - {pkg: github.com/gander-geo/gander/cmd, desc: internal may import only geom}
            - {pkg: github.com/gander-geo/gander/bench, desc: internal may import only geom}
        expr:
          list-mode: lax
          files: ["${config-path}/expr/**", "!$test"]
          deny:
            - {pkg: github.com/gander-geo/gander/index, desc: expr may import only geom and internal}
            - {pkg: github.com/gander-geo/gander/io, desc: expr may import only geom and internal}
            - {pkg: github.com/gander-geo/gander/engine, desc: expr may import only geom and internal}
            - {pkg: github.com/gander-geo/gander/cmd, desc: expr may import only geom and internal}
            - {pkg: github.com/gander-geo/gander/bench, desc: expr may import only geom and internal}
        io:
          list-mode: lax
          files: ["${config-path}/io/**", "!$test"]
          deny:
            - {pkg: github.com/gander-geo/gander/expr, desc: "io may import only geom, index and internal"}
            - {pkg: github.com/gander-geo/gander/engine, desc: "io may import only geom, index and internal"}
            - {pkg: github.com/gander-geo/gander/cmd, desc: "io may import only geom, index and internal"}
            - {pkg: github.com/gander-geo/gander/bench, desc: "io may import only geom, index and internal"}
        engine:
          list-mode: lax
          files: ["${config-path}/engine/**", "!$test"]
          deny:
            - {pkg: github.com/gander-geo/gander/cmd, desc: engine is a library}
            - {pkg: github.com/gander-geo/gander/bench, desc: engine is a library}
        cmd:
          list-mode: lax
          files: ["${config-path}/cmd/**", "!$test"]
          deny:
            - {pkg: github.com/gander-geo/gander/index, desc: cmd may import only engine and io}
            - {pkg: github.com/gander-geo/gander/geom, desc: cmd may import only engine and io}
            - {pkg: github.com/gander-geo/gander/internal, desc: cmd may import only engine and io}
            - {pkg: github.com/gander-geo/gander/expr, desc: cmd may import only engine and io}
            - {pkg: github.com/gander-geo/gander/bench, desc: cmd may import only engine and io}
        bench:
          list-mode: lax
          files: ["${config-path}/bench/**", "!$test"]
          deny:
            - {pkg: github.com/gander-geo/gander/index, desc: bench may import only engine}
            - {pkg: github.com/gander-geo/gander/geom, desc: bench may import only engine}
            - {pkg: github.com/gander-geo/gander/internal, desc: bench may import only engine}
            - {pkg: github.com/gander-geo/gander/expr, desc: bench may import only engine}
            - {pkg: github.com/gander-geo/gander/io, desc: bench may import only engine}
            - {pkg: github.com/gander-geo/gander/cmd, desc: bench may import only engine}
        below-engine:
          list-mode: lax
          files: ["${config-path}/engine/*/**", "!$test"]
          deny:
            - {pkg: github.com/gander-geo/gander/engine$, desc: nothing below engine imports it back}
  exclusions:
    rules:
      # Where closing can lose data, it is not deferred.
      - linters: [errcheck]
        source: '^\s*defer .*\.Close\(\)'
      - linters: [revive]
        text: '^unused-parameter'
      # These see the code that cgo generates for a call, not the call.
      - linters: [gocritic]
        text: '^(dupSubExpr|dupImport|underef)'
        source: '\bC\.'

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
