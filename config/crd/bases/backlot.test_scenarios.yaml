---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: scenarios.backlot.test
spec:
  group: backlot.test
  names:
    categories:
    - backlot
    kind: Scenario
    listKind: ScenarioList
    plural: scenarios
    singular: scenario
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.done
      name: Steps
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Scenario is steps, expectations and invariants, which run once and end in a verdict.
          It is Ready if it has passed, and Finished once it has a verdict and has cleaned up.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec is what to do and to check. It cannot change.
            properties:
              always:
                description: always holds invariants, which are checked at every change
                  of their objects.
                items:
                  description: Invariant is what must stay so.
                  properties:
                    absent:
                      description: absent says that there must be none.
                      type: boolean
                    after:
                      description: after is the step from whose end it holds. The
                        default is from the start.
                      maxLength: 200
                      minLength: 1
                      type: string
                    cel:
                      description: 'cel must be true: of each `object`, of the list
                        `objects`, or, with no resource, of the figures in `scheduling`.'
                      maxLength: 4096
                      minLength: 1
                      type: string
                    condition:
                      description: 'condition is one that each must have: Ready for
                        True, or Ready=False.'
                      maxLength: 330
                      pattern: ^[A-Za-z0-9][-A-Za-z0-9_./]*(=(True|False|Unknown|true|false|unknown))?$
                      type: string
                    count:
                      description: count bounds their number.
                      properties:
                        max:
                          description: max is the most. The default is no limit.
                          format: int32
                          minimum: 0
                          type: integer
                        min:
                          description: min is the least. The default is 1, unless
                            max is 0.
                          format: int32
                          minimum: 0
                          type: integer
                      type: object
                    name:
                      description: name is how results refer to it.
                      maxLength: 200
                      minLength: 1
                      type: string
                    resource:
                      description: resource picks its objects.
                      properties:
                        apiVersion:
                          description: apiVersion is theirs, such as apps/v1.
                          maxLength: 320
                          minLength: 1
                          type: string
                        kind:
                          description: kind is theirs, such as Deployment.
                          maxLength: 63
                          minLength: 1
                          type: string
                        name:
                          description: name picks one.
                          maxLength: 253
                          type: string
                        namespace:
                          description: namespace is where they are, or * for all.
                            The default is "default", for a kind that has namespaces.
                          maxLength: 63
                          pattern: ^([*]|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                          type: string
                        selector:
                          description: selector matches their labels.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        where:
                          description: where narrows them to those for which an expression
                            about `object` is true.
                          maxLength: 4096
                          minLength: 1
                          type: string
                      required:
                      - apiVersion
                      - kind
                      type: object
                    until:
                      description: until is the step up to whose end it holds. The
                        default is the last.
                      maxLength: 200
                      minLength: 1
                      type: string
                  required:
                  - name
                  - resource
                  type: object
                  x-kubernetes-validations:
                  - message: it asserts nothing; give condition, cel, count or absent
                    rule: has(self.condition) || has(self.cel) || has(self.count)
                      || self.?absent.orValue(false)
                maxItems: 50
                type: array
                x-kubernetes-list-type: atomic
              cleanup:
                default: Always
                description: |-
                  cleanup says when the objects that it created are removed: Always at the end, OnSuccess,
                  OnDeletion of the Scenario, or Never. Its faults end with it under every policy.
                enum:
                - Always
                - OnSuccess
                - OnDeletion
                - Never
                type: string
              scheduling:
                description: |-
                  scheduling chooses the pods of status.scheduling. Without it, a scenario that generates
                  objects or expects something of the figures measures all new pods, and any other none.
                properties:
                  groupBy:
                    description: groupBy is a label. Each of its values gets figures
                      of its own.
                    maxLength: 317
                    type: string
                  namespace:
                    description: namespace is where they are. The default is all namespaces.
                    maxLength: 63
                    type: string
                  selector:
                    description: selector matches their labels. The default is all.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
              seed:
                description: seed decides the victims of its faults and what its distributions
                  draw.
                format: int64
                type: integer
              speed:
                description: speed is that of the cluster which `backlot run` starts
                  for it. A cluster that runs already keeps its own.
                format: int32
                maximum: 300
                minimum: 1
                type: integer
              steps:
                description: steps run in order, until one fails.
                items:
                  description: StepOrGroup is a step, or steps that repeat.
                  properties:
                    apply:
                      description: apply creates or updates objects, as `kubectl apply`
                        does.
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      maxItems: 1000
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    delete:
                      description: delete deletes objects, and does not wait for them
                        to go.
                      properties:
                        gracePeriodSeconds:
                          description: gracePeriodSeconds replaces their own.
                          format: int64
                          minimum: 0
                          type: integer
                        propagationPolicy:
                          description: propagationPolicy says what becomes of their
                            dependents. The default is Background.
                          enum:
                          - Background
                          - Foreground
                          - Orphan
                          type: string
                        resource:
                          description: resource picks them, by name, selector or where.
                          properties:
                            apiVersion:
                              description: apiVersion is theirs, such as apps/v1.
                              maxLength: 320
                              minLength: 1
                              type: string
                            kind:
                              description: kind is theirs, such as Deployment.
                              maxLength: 63
                              minLength: 1
                              type: string
                            name:
                              description: name picks one.
                              maxLength: 253
                              type: string
                            namespace:
                              description: namespace is where they are, or * for all.
                                The default is "default", for a kind that has namespaces.
                              maxLength: 63
                              pattern: ^([*]|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                              type: string
                            selector:
                              description: selector matches their labels.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            where:
                              description: where narrows them to those for which an
                                expression about `object` is true.
                              maxLength: 4096
                              minLength: 1
                              type: string
                          required:
                          - apiVersion
                          - kind
                          type: object
                      required:
                      - resource
                      type: object
                    drain:
                      description: drain cordons fake Nodes and evicts their pods,
                        one Node after another.
                      properties:
                        name:
                          description: name picks one Node.
                          maxLength: 253
                          type: string
                        selector:
                          description: selector picks Nodes by their labels.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        uncordon:
                          description: uncordon returns each Node to service before
                            the next is drained, as a rolling upgrade does.
                          type: boolean
                        within:
                          description: within is how long each Node may take, in wall
                            time. The default is 1m.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration of up to a year, such as 500ms,
                              2s or 1h30m
                            rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                              && duration(self) <= duration('8760h')
                      type: object
                    endFault:
                      description: endFault ends the fault of the earlier step of
                        this name.
                      maxLength: 200
                      minLength: 1
                      type: string
                    expect:
                      description: expect waits for something to be so, and fails
                        the run if it is not.
                      properties:
                        absent:
                          description: absent says that there must be none.
                          type: boolean
                        calls:
                          description: calls picks calls from the journal, for count
                            or absent.
                          properties:
                            caller:
                              description: caller is a user, one of a cloud's callers,
                                or a Node. The code under test is backlot:under-test.
                              maxLength: 320
                              type: string
                            failed:
                              description: failed narrows them to those that failed,
                                or with false to those that succeeded.
                              type: boolean
                            fault:
                              description: fault narrows them to those that the fault
                                of the step of this name hit.
                              maxLength: 200
                              minLength: 1
                              type: string
                            layer:
                              description: layer is what was called.
                              enum:
                              - api
                              - cloud
                              - kubelet
                              - estimator
                              type: string
                            method:
                              description: method is a verb of the API, or a method's
                                name.
                              maxLength: 64
                              type: string
                            name:
                              description: name is that of the call's object.
                              maxLength: 253
                              type: string
                            namespace:
                              description: namespace is that of the call's object.
                              maxLength: 63
                              type: string
                            resource:
                              description: resource is one of the API's, such as pods/binding
                                or deployments.apps, or the name of a cloud or a FakeCluster.
                              maxLength: 320
                              type: string
                            since:
                              description: since is the step from whose beginning
                                they count, which may be this one. The default is
                                the run's.
                              maxLength: 200
                              minLength: 1
                              type: string
                            writes:
                              description: writes narrows them to writes to the API.
                              type: boolean
                          type: object
                        cel:
                          description: 'cel must be true: of each `object`, of the
                            list `objects`, or, with no resource, of the figures in
                            `scheduling`.'
                          maxLength: 4096
                          minLength: 1
                          type: string
                        condition:
                          description: 'condition is one that each must have: Ready
                            for True, or Ready=False.'
                          maxLength: 330
                          pattern: ^[A-Za-z0-9][-A-Za-z0-9_./]*(=(True|False|Unknown|true|false|unknown))?$
                          type: string
                        count:
                          description: count bounds their number.
                          properties:
                            max:
                              description: max is the most. The default is no limit.
                              format: int32
                              minimum: 0
                              type: integer
                            min:
                              description: min is the least. The default is 1, unless
                                max is 0.
                              format: int32
                              minimum: 0
                              type: integer
                          type: object
                        holdFor:
                          description: holdFor is how long it must then stay so, at
                            every change, in wall time.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration of up to a year, such as 500ms,
                              2s or 1h30m
                            rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                              && duration(self) <= duration('8760h')
                        resource:
                          description: resource picks objects.
                          properties:
                            apiVersion:
                              description: apiVersion is theirs, such as apps/v1.
                              maxLength: 320
                              minLength: 1
                              type: string
                            kind:
                              description: kind is theirs, such as Deployment.
                              maxLength: 63
                              minLength: 1
                              type: string
                            name:
                              description: name picks one.
                              maxLength: 253
                              type: string
                            namespace:
                              description: namespace is where they are, or * for all.
                                The default is "default", for a kind that has namespaces.
                              maxLength: 63
                              pattern: ^([*]|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                              type: string
                            selector:
                              description: selector matches their labels.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            where:
                              description: where narrows them to those for which an
                                expression about `object` is true.
                              maxLength: 4096
                              minLength: 1
                              type: string
                          required:
                          - apiVersion
                          - kind
                          type: object
                        within:
                          description: within is how long it may take to become so,
                            in wall time. With 0s it must be so at once. The default
                            is 1m.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration of up to a year, such as 500ms,
                              2s or 1h30m
                            rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                              && duration(self) <= duration('8760h')
                      type: object
                      x-kubernetes-validations:
                      - message: it asserts nothing; give condition, cel, count or
                          absent
                        rule: has(self.condition) || has(self.cel) || has(self.count)
                          || self.?absent.orValue(false)
                    fault:
                      description: fault begins a fault, and waits until it is in
                        force.
                      properties:
                        api:
                          description: api is a failure of requests to the API server.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        cloud:
                          description: cloud is a failure of a cloud's calls.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        delay:
                          description: delay is how long after the step it begins.
                            The step does not wait for that.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration of up to a year, such as 500ms,
                              2s or 1h30m
                            rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                              && duration(self) <= duration('8760h')
                        duration:
                          description: duration is how long it lasts. The default
                            is until endFault, or the end of the run.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration of up to a year, such as 500ms,
                              2s or 1h30m
                            rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                              && duration(self) <= duration('8760h')
                        estimator:
                          description: estimator is a failure of the calls by which
                            Karmada asks about FakeClusters.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        kubelet:
                          description: kubelet is a failure of a container manager's
                            calls.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        node:
                          description: node is a failure of fake Nodes.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        optional:
                          description: optional lets the run pass although the fault
                            never hit anything.
                          type: boolean
                        period:
                          description: period has it begin again this often.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration of up to a year, such as 500ms,
                              2s or 1h30m
                            rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                              && duration(self) <= duration('8760h')
                        pod:
                          description: pod is a failure of pods on fake Nodes.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        seed:
                          description: seed replaces the one that it would get from
                            the scenario's.
                          format: int64
                          type: integer
                      type: object
                    generate:
                      description: generate creates many objects from one template.
                      properties:
                        arrival:
                          description: arrival is the time from one creation to the
                            next. The default is none.
                          properties:
                            choice:
                              description: choice draws one of these.
                              items:
                                description: Choice is one value to draw.
                                properties:
                                  value:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: value may be any text, unless it
                                      is a time.
                                    x-kubernetes-int-or-string: true
                                  weight:
                                    description: weight is its share of the draws.
                                      The default is 1.
                                    format: int32
                                    minimum: 1
                                    type: integer
                                required:
                                - value
                                type: object
                              maxItems: 64
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                            constant:
                              anyOf:
                              - type: integer
                              - type: string
                              description: constant is always drawn.
                              x-kubernetes-int-or-string: true
                            exponential:
                              description: exponential draws the gaps of a Poisson
                                process.
                              properties:
                                mean:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: mean is the average.
                                  x-kubernetes-int-or-string: true
                              required:
                              - mean
                              type: object
                            logNormal:
                              description: logNormal draws mostly small values, and
                                a long tail.
                              properties:
                                median:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: median is what half stay under.
                                  x-kubernetes-int-or-string: true
                                p95:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: p95 is what 95 in 100 stay under.
                                  x-kubernetes-int-or-string: true
                              required:
                              - median
                              - p95
                              type: object
                            uniform:
                              description: uniform draws anything between two bounds.
                              properties:
                                max:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: max is the most.
                                  x-kubernetes-int-or-string: true
                                min:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: min is the least.
                                  x-kubernetes-int-or-string: true
                              required:
                              - max
                              - min
                              type: object
                          type: object
                        count:
                          description: count is how many. With a trace, the default
                            is all its rows.
                          format: int32
                          maximum: 100000
                          minimum: 1
                          type: integer
                        runTime:
                          description: runTime is how long each one's pods run.
                          properties:
                            choice:
                              description: choice draws one of these.
                              items:
                                description: Choice is one value to draw.
                                properties:
                                  value:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: value may be any text, unless it
                                      is a time.
                                    x-kubernetes-int-or-string: true
                                  weight:
                                    description: weight is its share of the draws.
                                      The default is 1.
                                    format: int32
                                    minimum: 1
                                    type: integer
                                required:
                                - value
                                type: object
                              maxItems: 64
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                            constant:
                              anyOf:
                              - type: integer
                              - type: string
                              description: constant is always drawn.
                              x-kubernetes-int-or-string: true
                            exponential:
                              description: exponential draws the gaps of a Poisson
                                process.
                              properties:
                                mean:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: mean is the average.
                                  x-kubernetes-int-or-string: true
                              required:
                              - mean
                              type: object
                            logNormal:
                              description: logNormal draws mostly small values, and
                                a long tail.
                              properties:
                                median:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: median is what half stay under.
                                  x-kubernetes-int-or-string: true
                                p95:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: p95 is what 95 in 100 stay under.
                                  x-kubernetes-int-or-string: true
                              required:
                              - median
                              - p95
                              type: object
                            uniform:
                              description: uniform draws anything between two bounds.
                              properties:
                                max:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: max is the most.
                                  x-kubernetes-int-or-string: true
                                min:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: min is the least.
                                  x-kubernetes-int-or-string: true
                              required:
                              - max
                              - min
                              type: object
                          type: object
                        size:
                          description: size is a quantity, such as a number of pods
                            or of CPUs, for {{size}}.
                          properties:
                            choice:
                              description: choice draws one of these.
                              items:
                                description: Choice is one value to draw.
                                properties:
                                  value:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: value may be any text, unless it
                                      is a time.
                                    x-kubernetes-int-or-string: true
                                  weight:
                                    description: weight is its share of the draws.
                                      The default is 1.
                                    format: int32
                                    minimum: 1
                                    type: integer
                                required:
                                - value
                                type: object
                              maxItems: 64
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                            constant:
                              anyOf:
                              - type: integer
                              - type: string
                              description: constant is always drawn.
                              x-kubernetes-int-or-string: true
                            exponential:
                              description: exponential draws the gaps of a Poisson
                                process.
                              properties:
                                mean:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: mean is the average.
                                  x-kubernetes-int-or-string: true
                              required:
                              - mean
                              type: object
                            logNormal:
                              description: logNormal draws mostly small values, and
                                a long tail.
                              properties:
                                median:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: median is what half stay under.
                                  x-kubernetes-int-or-string: true
                                p95:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: p95 is what 95 in 100 stay under.
                                  x-kubernetes-int-or-string: true
                              required:
                              - median
                              - p95
                              type: object
                            uniform:
                              description: uniform draws anything between two bounds.
                              properties:
                                max:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: max is the most.
                                  x-kubernetes-int-or-string: true
                                min:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: min is the least.
                                  x-kubernetes-int-or-string: true
                              required:
                              - max
                              - min
                              type: object
                          type: object
                        template:
                          description: |-
                            template is an object. Each gets its name with a number added, unless that has {{index}}. In its text, {{size}}, {{runTime}},
                            {{index}}, and the names of values and of a trace's columns stand for what was drawn or read.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        trace:
                          description: trace gives an object for each row of a table.
                          properties:
                            csv:
                              description: csv is the table itself.
                              maxLength: 1048576
                              type: string
                            file:
                              description: file is its path, from the scenario's file.
                                `backlot run` and Go read it into csv; a cluster cannot.
                              maxLength: 4096
                              type: string
                          type: object
                        values:
                          additionalProperties:
                            description: Distribution has exactly one of its fields.
                              Its numbers are durations for a time, and otherwise
                              quantities.
                            properties:
                              choice:
                                description: choice draws one of these.
                                items:
                                  description: Choice is one value to draw.
                                  properties:
                                    value:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: value may be any text, unless it
                                        is a time.
                                      x-kubernetes-int-or-string: true
                                    weight:
                                      description: weight is its share of the draws.
                                        The default is 1.
                                      format: int32
                                      minimum: 1
                                      type: integer
                                  required:
                                  - value
                                  type: object
                                maxItems: 64
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: atomic
                              constant:
                                anyOf:
                                - type: integer
                                - type: string
                                description: constant is always drawn.
                                x-kubernetes-int-or-string: true
                              exponential:
                                description: exponential draws the gaps of a Poisson
                                  process.
                                properties:
                                  mean:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: mean is the average.
                                    x-kubernetes-int-or-string: true
                                required:
                                - mean
                                type: object
                              logNormal:
                                description: logNormal draws mostly small values,
                                  and a long tail.
                                properties:
                                  median:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: median is what half stay under.
                                    x-kubernetes-int-or-string: true
                                  p95:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: p95 is what 95 in 100 stay under.
                                    x-kubernetes-int-or-string: true
                                required:
                                - median
                                - p95
                                type: object
                              uniform:
                                description: uniform draws anything between two bounds.
                                properties:
                                  max:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: max is the most.
                                    x-kubernetes-int-or-string: true
                                  min:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: min is the least.
                                    x-kubernetes-int-or-string: true
                                required:
                                - max
                                - min
                                type: object
                            type: object
                          description: values are further things to draw, by their
                            names in the template.
                          maxProperties: 16
                          type: object
                      required:
                      - template
                      type: object
                    kill:
                      description: kill sends SIGKILL to the command of this name,
                        of those that `backlot run` runs. The one after -- is main.
                      maxLength: 63
                      minLength: 1
                      type: string
                    name:
                      description: name is how results and other steps refer to it.
                        The default is its number and its action.
                      maxLength: 200
                      minLength: 1
                      type: string
                    patch:
                      description: patch changes objects.
                      properties:
                        resource:
                          description: resource picks them, by name, selector or where.
                          properties:
                            apiVersion:
                              description: apiVersion is theirs, such as apps/v1.
                              maxLength: 320
                              minLength: 1
                              type: string
                            kind:
                              description: kind is theirs, such as Deployment.
                              maxLength: 63
                              minLength: 1
                              type: string
                            name:
                              description: name picks one.
                              maxLength: 253
                              type: string
                            namespace:
                              description: namespace is where they are, or * for all.
                                The default is "default", for a kind that has namespaces.
                              maxLength: 63
                              pattern: ^([*]|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                              type: string
                            selector:
                              description: selector matches their labels.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            where:
                              description: where narrows them to those for which an
                                expression about `object` is true.
                              maxLength: 4096
                              minLength: 1
                              type: string
                          required:
                          - apiVersion
                          - kind
                          type: object
                        subresource:
                          description: subresource is changed in place of the object
                            itself.
                          enum:
                          - status
                          - resize
                          - ephemeralcontainers
                          type: string
                        with:
                          description: |-
                            with holds the fields to change, as for `kubectl patch`: a strategic merge patch for
                            Kubernetes' own kinds, and a merge patch for others.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - resource
                      - with
                      type: object
                    repeat:
                      description: repeat runs a group of steps several times.
                      properties:
                        steps:
                          description: steps run in order.
                          items:
                            description: Step does or checks one thing.
                            properties:
                              apply:
                                description: apply creates or updates objects, as
                                  `kubectl apply` does.
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                maxItems: 1000
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: atomic
                              delete:
                                description: delete deletes objects, and does not
                                  wait for them to go.
                                properties:
                                  gracePeriodSeconds:
                                    description: gracePeriodSeconds replaces their
                                      own.
                                    format: int64
                                    minimum: 0
                                    type: integer
                                  propagationPolicy:
                                    description: propagationPolicy says what becomes
                                      of their dependents. The default is Background.
                                    enum:
                                    - Background
                                    - Foreground
                                    - Orphan
                                    type: string
                                  resource:
                                    description: resource picks them, by name, selector
                                      or where.
                                    properties:
                                      apiVersion:
                                        description: apiVersion is theirs, such as
                                          apps/v1.
                                        maxLength: 320
                                        minLength: 1
                                        type: string
                                      kind:
                                        description: kind is theirs, such as Deployment.
                                        maxLength: 63
                                        minLength: 1
                                        type: string
                                      name:
                                        description: name picks one.
                                        maxLength: 253
                                        type: string
                                      namespace:
                                        description: namespace is where they are,
                                          or * for all. The default is "default",
                                          for a kind that has namespaces.
                                        maxLength: 63
                                        pattern: ^([*]|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                                        type: string
                                      selector:
                                        description: selector matches their labels.
                                        properties:
                                          matchExpressions:
                                            description: matchExpressions is a list
                                              of label selector requirements. The
                                              requirements are ANDed.
                                            items:
                                              description: |-
                                                A label selector requirement is a selector that contains values, a key, and an operator that
                                                relates the key and values.
                                              properties:
                                                key:
                                                  description: key is the label key
                                                    that the selector applies to.
                                                  type: string
                                                operator:
                                                  description: |-
                                                    operator represents a key's relationship to a set of values.
                                                    Valid operators are In, NotIn, Exists and DoesNotExist.
                                                  type: string
                                                values:
                                                  description: |-
                                                    values is an array of string values. If the operator is In or NotIn,
                                                    the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                    the values array must be empty. This array is replaced during a strategic
                                                    merge patch.
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            description: |-
                                              matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                              map is equivalent to an element of matchExpressions, whose key field is "key", the
                                              operator is "In", and the values array contains only "value". The requirements are ANDed.
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      where:
                                        description: where narrows them to those for
                                          which an expression about `object` is true.
                                        maxLength: 4096
                                        minLength: 1
                                        type: string
                                    required:
                                    - apiVersion
                                    - kind
                                    type: object
                                required:
                                - resource
                                type: object
                              drain:
                                description: drain cordons fake Nodes and evicts their
                                  pods, one Node after another.
                                properties:
                                  name:
                                    description: name picks one Node.
                                    maxLength: 253
                                    type: string
                                  selector:
                                    description: selector picks Nodes by their labels.
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
                                              type: string
                                            operator:
                                              description: |-
                                                operator represents a key's relationship to a set of values.
                                                Valid operators are In, NotIn, Exists and DoesNotExist.
                                              type: string
                                            values:
                                              description: |-
                                                values is an array of string values. If the operator is In or NotIn,
                                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                the values array must be empty. This array is replaced during a strategic
                                                merge patch.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: |-
                                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        type: object
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  uncordon:
                                    description: uncordon returns each Node to service
                                      before the next is drained, as a rolling upgrade
                                      does.
                                    type: boolean
                                  within:
                                    description: within is how long each Node may
                                      take, in wall time. The default is 1m.
                                    maxLength: 32
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration of up to a year,
                                        such as 500ms, 2s or 1h30m
                                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                        && duration(self) <= duration('8760h')
                                type: object
                              endFault:
                                description: endFault ends the fault of the earlier
                                  step of this name.
                                maxLength: 200
                                minLength: 1
                                type: string
                              expect:
                                description: expect waits for something to be so,
                                  and fails the run if it is not.
                                properties:
                                  absent:
                                    description: absent says that there must be none.
                                    type: boolean
                                  calls:
                                    description: calls picks calls from the journal,
                                      for count or absent.
                                    properties:
                                      caller:
                                        description: caller is a user, one of a cloud's
                                          callers, or a Node. The code under test
                                          is backlot:under-test.
                                        maxLength: 320
                                        type: string
                                      failed:
                                        description: failed narrows them to those
                                          that failed, or with false to those that
                                          succeeded.
                                        type: boolean
                                      fault:
                                        description: fault narrows them to those that
                                          the fault of the step of this name hit.
                                        maxLength: 200
                                        minLength: 1
                                        type: string
                                      layer:
                                        description: layer is what was called.
                                        enum:
                                        - api
                                        - cloud
                                        - kubelet
                                        - estimator
                                        type: string
                                      method:
                                        description: method is a verb of the API,
                                          or a method's name.
                                        maxLength: 64
                                        type: string
                                      name:
                                        description: name is that of the call's object.
                                        maxLength: 253
                                        type: string
                                      namespace:
                                        description: namespace is that of the call's
                                          object.
                                        maxLength: 63
                                        type: string
                                      resource:
                                        description: resource is one of the API's,
                                          such as pods/binding or deployments.apps,
                                          or the name of a cloud or a FakeCluster.
                                        maxLength: 320
                                        type: string
                                      since:
                                        description: since is the step from whose
                                          beginning they count, which may be this
                                          one. The default is the run's.
                                        maxLength: 200
                                        minLength: 1
                                        type: string
                                      writes:
                                        description: writes narrows them to writes
                                          to the API.
                                        type: boolean
                                    type: object
                                  cel:
                                    description: 'cel must be true: of each `object`,
                                      of the list `objects`, or, with no resource,
                                      of the figures in `scheduling`.'
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                  condition:
                                    description: 'condition is one that each must
                                      have: Ready for True, or Ready=False.'
                                    maxLength: 330
                                    pattern: ^[A-Za-z0-9][-A-Za-z0-9_./]*(=(True|False|Unknown|true|false|unknown))?$
                                    type: string
                                  count:
                                    description: count bounds their number.
                                    properties:
                                      max:
                                        description: max is the most. The default
                                          is no limit.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      min:
                                        description: min is the least. The default
                                          is 1, unless max is 0.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                    type: object
                                  holdFor:
                                    description: holdFor is how long it must then
                                      stay so, at every change, in wall time.
                                    maxLength: 32
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration of up to a year,
                                        such as 500ms, 2s or 1h30m
                                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                        && duration(self) <= duration('8760h')
                                  resource:
                                    description: resource picks objects.
                                    properties:
                                      apiVersion:
                                        description: apiVersion is theirs, such as
                                          apps/v1.
                                        maxLength: 320
                                        minLength: 1
                                        type: string
                                      kind:
                                        description: kind is theirs, such as Deployment.
                                        maxLength: 63
                                        minLength: 1
                                        type: string
                                      name:
                                        description: name picks one.
                                        maxLength: 253
                                        type: string
                                      namespace:
                                        description: namespace is where they are,
                                          or * for all. The default is "default",
                                          for a kind that has namespaces.
                                        maxLength: 63
                                        pattern: ^([*]|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                                        type: string
                                      selector:
                                        description: selector matches their labels.
                                        properties:
                                          matchExpressions:
                                            description: matchExpressions is a list
                                              of label selector requirements. The
                                              requirements are ANDed.
                                            items:
                                              description: |-
                                                A label selector requirement is a selector that contains values, a key, and an operator that
                                                relates the key and values.
                                              properties:
                                                key:
                                                  description: key is the label key
                                                    that the selector applies to.
                                                  type: string
                                                operator:
                                                  description: |-
                                                    operator represents a key's relationship to a set of values.
                                                    Valid operators are In, NotIn, Exists and DoesNotExist.
                                                  type: string
                                                values:
                                                  description: |-
                                                    values is an array of string values. If the operator is In or NotIn,
                                                    the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                    the values array must be empty. This array is replaced during a strategic
                                                    merge patch.
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            description: |-
                                              matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                              map is equivalent to an element of matchExpressions, whose key field is "key", the
                                              operator is "In", and the values array contains only "value". The requirements are ANDed.
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      where:
                                        description: where narrows them to those for
                                          which an expression about `object` is true.
                                        maxLength: 4096
                                        minLength: 1
                                        type: string
                                    required:
                                    - apiVersion
                                    - kind
                                    type: object
                                  within:
                                    description: within is how long it may take to
                                      become so, in wall time. With 0s it must be
                                      so at once. The default is 1m.
                                    maxLength: 32
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration of up to a year,
                                        such as 500ms, 2s or 1h30m
                                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                        && duration(self) <= duration('8760h')
                                type: object
                                x-kubernetes-validations:
                                - message: it asserts nothing; give condition, cel,
                                    count or absent
                                  rule: has(self.condition) || has(self.cel) || has(self.count)
                                    || self.?absent.orValue(false)
                              fault:
                                description: fault begins a fault, and waits until
                                  it is in force.
                                properties:
                                  api:
                                    description: api is a failure of requests to the
                                      API server.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  cloud:
                                    description: cloud is a failure of a cloud's calls.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  delay:
                                    description: delay is how long after the step
                                      it begins. The step does not wait for that.
                                    maxLength: 32
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration of up to a year,
                                        such as 500ms, 2s or 1h30m
                                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                        && duration(self) <= duration('8760h')
                                  duration:
                                    description: duration is how long it lasts. The
                                      default is until endFault, or the end of the
                                      run.
                                    maxLength: 32
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration of up to a year,
                                        such as 500ms, 2s or 1h30m
                                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                        && duration(self) <= duration('8760h')
                                  estimator:
                                    description: estimator is a failure of the calls
                                      by which Karmada asks about FakeClusters.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  kubelet:
                                    description: kubelet is a failure of a container
                                      manager's calls.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  node:
                                    description: node is a failure of fake Nodes.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  optional:
                                    description: optional lets the run pass although
                                      the fault never hit anything.
                                    type: boolean
                                  period:
                                    description: period has it begin again this often.
                                    maxLength: 32
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration of up to a year,
                                        such as 500ms, 2s or 1h30m
                                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                        && duration(self) <= duration('8760h')
                                  pod:
                                    description: pod is a failure of pods on fake
                                      Nodes.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  seed:
                                    description: seed replaces the one that it would
                                      get from the scenario's.
                                    format: int64
                                    type: integer
                                type: object
                              generate:
                                description: generate creates many objects from one
                                  template.
                                properties:
                                  arrival:
                                    description: arrival is the time from one creation
                                      to the next. The default is none.
                                    properties:
                                      choice:
                                        description: choice draws one of these.
                                        items:
                                          description: Choice is one value to draw.
                                          properties:
                                            value:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: value may be any text,
                                                unless it is a time.
                                              x-kubernetes-int-or-string: true
                                            weight:
                                              description: weight is its share of
                                                the draws. The default is 1.
                                              format: int32
                                              minimum: 1
                                              type: integer
                                          required:
                                          - value
                                          type: object
                                        maxItems: 64
                                        minItems: 1
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      constant:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        description: constant is always drawn.
                                        x-kubernetes-int-or-string: true
                                      exponential:
                                        description: exponential draws the gaps of
                                          a Poisson process.
                                        properties:
                                          mean:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: mean is the average.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - mean
                                        type: object
                                      logNormal:
                                        description: logNormal draws mostly small
                                          values, and a long tail.
                                        properties:
                                          median:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: median is what half stay
                                              under.
                                            x-kubernetes-int-or-string: true
                                          p95:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: p95 is what 95 in 100 stay
                                              under.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - median
                                        - p95
                                        type: object
                                      uniform:
                                        description: uniform draws anything between
                                          two bounds.
                                        properties:
                                          max:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: max is the most.
                                            x-kubernetes-int-or-string: true
                                          min:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: min is the least.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - max
                                        - min
                                        type: object
                                    type: object
                                  count:
                                    description: count is how many. With a trace,
                                      the default is all its rows.
                                    format: int32
                                    maximum: 100000
                                    minimum: 1
                                    type: integer
                                  runTime:
                                    description: runTime is how long each one's pods
                                      run.
                                    properties:
                                      choice:
                                        description: choice draws one of these.
                                        items:
                                          description: Choice is one value to draw.
                                          properties:
                                            value:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: value may be any text,
                                                unless it is a time.
                                              x-kubernetes-int-or-string: true
                                            weight:
                                              description: weight is its share of
                                                the draws. The default is 1.
                                              format: int32
                                              minimum: 1
                                              type: integer
                                          required:
                                          - value
                                          type: object
                                        maxItems: 64
                                        minItems: 1
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      constant:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        description: constant is always drawn.
                                        x-kubernetes-int-or-string: true
                                      exponential:
                                        description: exponential draws the gaps of
                                          a Poisson process.
                                        properties:
                                          mean:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: mean is the average.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - mean
                                        type: object
                                      logNormal:
                                        description: logNormal draws mostly small
                                          values, and a long tail.
                                        properties:
                                          median:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: median is what half stay
                                              under.
                                            x-kubernetes-int-or-string: true
                                          p95:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: p95 is what 95 in 100 stay
                                              under.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - median
                                        - p95
                                        type: object
                                      uniform:
                                        description: uniform draws anything between
                                          two bounds.
                                        properties:
                                          max:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: max is the most.
                                            x-kubernetes-int-or-string: true
                                          min:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: min is the least.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - max
                                        - min
                                        type: object
                                    type: object
                                  size:
                                    description: size is a quantity, such as a number
                                      of pods or of CPUs, for {{size}}.
                                    properties:
                                      choice:
                                        description: choice draws one of these.
                                        items:
                                          description: Choice is one value to draw.
                                          properties:
                                            value:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: value may be any text,
                                                unless it is a time.
                                              x-kubernetes-int-or-string: true
                                            weight:
                                              description: weight is its share of
                                                the draws. The default is 1.
                                              format: int32
                                              minimum: 1
                                              type: integer
                                          required:
                                          - value
                                          type: object
                                        maxItems: 64
                                        minItems: 1
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      constant:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        description: constant is always drawn.
                                        x-kubernetes-int-or-string: true
                                      exponential:
                                        description: exponential draws the gaps of
                                          a Poisson process.
                                        properties:
                                          mean:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: mean is the average.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - mean
                                        type: object
                                      logNormal:
                                        description: logNormal draws mostly small
                                          values, and a long tail.
                                        properties:
                                          median:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: median is what half stay
                                              under.
                                            x-kubernetes-int-or-string: true
                                          p95:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: p95 is what 95 in 100 stay
                                              under.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - median
                                        - p95
                                        type: object
                                      uniform:
                                        description: uniform draws anything between
                                          two bounds.
                                        properties:
                                          max:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: max is the most.
                                            x-kubernetes-int-or-string: true
                                          min:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: min is the least.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - max
                                        - min
                                        type: object
                                    type: object
                                  template:
                                    description: |-
                                      template is an object. Each gets its name with a number added, unless that has {{index}}. In its text, {{size}}, {{runTime}},
                                      {{index}}, and the names of values and of a trace's columns stand for what was drawn or read.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  trace:
                                    description: trace gives an object for each row
                                      of a table.
                                    properties:
                                      csv:
                                        description: csv is the table itself.
                                        maxLength: 1048576
                                        type: string
                                      file:
                                        description: file is its path, from the scenario's
                                          file. `backlot run` and Go read it into
                                          csv; a cluster cannot.
                                        maxLength: 4096
                                        type: string
                                    type: object
                                  values:
                                    additionalProperties:
                                      description: Distribution has exactly one of
                                        its fields. Its numbers are durations for
                                        a time, and otherwise quantities.
                                      properties:
                                        choice:
                                          description: choice draws one of these.
                                          items:
                                            description: Choice is one value to draw.
                                            properties:
                                              value:
                                                anyOf:
                                                - type: integer
                                                - type: string
                                                description: value may be any text,
                                                  unless it is a time.
                                                x-kubernetes-int-or-string: true
                                              weight:
                                                description: weight is its share of
                                                  the draws. The default is 1.
                                                format: int32
                                                minimum: 1
                                                type: integer
                                            required:
                                            - value
                                            type: object
                                          maxItems: 64
                                          minItems: 1
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        constant:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          description: constant is always drawn.
                                          x-kubernetes-int-or-string: true
                                        exponential:
                                          description: exponential draws the gaps
                                            of a Poisson process.
                                          properties:
                                            mean:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: mean is the average.
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - mean
                                          type: object
                                        logNormal:
                                          description: logNormal draws mostly small
                                            values, and a long tail.
                                          properties:
                                            median:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: median is what half stay
                                                under.
                                              x-kubernetes-int-or-string: true
                                            p95:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: p95 is what 95 in 100 stay
                                                under.
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - median
                                          - p95
                                          type: object
                                        uniform:
                                          description: uniform draws anything between
                                            two bounds.
                                          properties:
                                            max:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: max is the most.
                                              x-kubernetes-int-or-string: true
                                            min:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: min is the least.
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - max
                                          - min
                                          type: object
                                      type: object
                                    description: values are further things to draw,
                                      by their names in the template.
                                    maxProperties: 16
                                    type: object
                                required:
                                - template
                                type: object
                              kill:
                                description: kill sends SIGKILL to the command of
                                  this name, of those that `backlot run` runs. The
                                  one after -- is main.
                                maxLength: 63
                                minLength: 1
                                type: string
                              name:
                                description: name is how results and other steps refer
                                  to it. The default is its number and its action.
                                maxLength: 200
                                minLength: 1
                                type: string
                              patch:
                                description: patch changes objects.
                                properties:
                                  resource:
                                    description: resource picks them, by name, selector
                                      or where.
                                    properties:
                                      apiVersion:
                                        description: apiVersion is theirs, such as
                                          apps/v1.
                                        maxLength: 320
                                        minLength: 1
                                        type: string
                                      kind:
                                        description: kind is theirs, such as Deployment.
                                        maxLength: 63
                                        minLength: 1
                                        type: string
                                      name:
                                        description: name picks one.
                                        maxLength: 253
                                        type: string
                                      namespace:
                                        description: namespace is where they are,
                                          or * for all. The default is "default",
                                          for a kind that has namespaces.
                                        maxLength: 63
                                        pattern: ^([*]|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                                        type: string
                                      selector:
                                        description: selector matches their labels.
                                        properties:
                                          matchExpressions:
                                            description: matchExpressions is a list
                                              of label selector requirements. The
                                              requirements are ANDed.
                                            items:
                                              description: |-
                                                A label selector requirement is a selector that contains values, a key, and an operator that
                                                relates the key and values.
                                              properties:
                                                key:
                                                  description: key is the label key
                                                    that the selector applies to.
                                                  type: string
                                                operator:
                                                  description: |-
                                                    operator represents a key's relationship to a set of values.
                                                    Valid operators are In, NotIn, Exists and DoesNotExist.
                                                  type: string
                                                values:
                                                  description: |-
                                                    values is an array of string values. If the operator is In or NotIn,
                                                    the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                    the values array must be empty. This array is replaced during a strategic
                                                    merge patch.
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            description: |-
                                              matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                              map is equivalent to an element of matchExpressions, whose key field is "key", the
                                              operator is "In", and the values array contains only "value". The requirements are ANDed.
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      where:
                                        description: where narrows them to those for
                                          which an expression about `object` is true.
                                        maxLength: 4096
                                        minLength: 1
                                        type: string
                                    required:
                                    - apiVersion
                                    - kind
                                    type: object
                                  subresource:
                                    description: subresource is changed in place of
                                      the object itself.
                                    enum:
                                    - status
                                    - resize
                                    - ephemeralcontainers
                                    type: string
                                  with:
                                    description: |-
                                      with holds the fields to change, as for `kubectl patch`: a strategic merge patch for
                                      Kubernetes' own kinds, and a merge patch for others.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                required:
                                - resource
                                - with
                                type: object
                              restart:
                                description: restart kills such a command if it runs,
                                  starts it, and waits for its first request.
                                maxLength: 63
                                minLength: 1
                                type: string
                              scale:
                                description: scale sets the replicas of objects that
                                  have the scale subresource.
                                properties:
                                  replicas:
                                    description: replicas is the new number.
                                    format: int32
                                    minimum: 0
                                    type: integer
                                  resource:
                                    description: resource picks them, by name, selector
                                      or where.
                                    properties:
                                      apiVersion:
                                        description: apiVersion is theirs, such as
                                          apps/v1.
                                        maxLength: 320
                                        minLength: 1
                                        type: string
                                      kind:
                                        description: kind is theirs, such as Deployment.
                                        maxLength: 63
                                        minLength: 1
                                        type: string
                                      name:
                                        description: name picks one.
                                        maxLength: 253
                                        type: string
                                      namespace:
                                        description: namespace is where they are,
                                          or * for all. The default is "default",
                                          for a kind that has namespaces.
                                        maxLength: 63
                                        pattern: ^([*]|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                                        type: string
                                      selector:
                                        description: selector matches their labels.
                                        properties:
                                          matchExpressions:
                                            description: matchExpressions is a list
                                              of label selector requirements. The
                                              requirements are ANDed.
                                            items:
                                              description: |-
                                                A label selector requirement is a selector that contains values, a key, and an operator that
                                                relates the key and values.
                                              properties:
                                                key:
                                                  description: key is the label key
                                                    that the selector applies to.
                                                  type: string
                                                operator:
                                                  description: |-
                                                    operator represents a key's relationship to a set of values.
                                                    Valid operators are In, NotIn, Exists and DoesNotExist.
                                                  type: string
                                                values:
                                                  description: |-
                                                    values is an array of string values. If the operator is In or NotIn,
                                                    the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                    the values array must be empty. This array is replaced during a strategic
                                                    merge patch.
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            description: |-
                                              matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                              map is equivalent to an element of matchExpressions, whose key field is "key", the
                                              operator is "In", and the values array contains only "value". The requirements are ANDed.
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      where:
                                        description: where narrows them to those for
                                          which an expression about `object` is true.
                                        maxLength: 4096
                                        minLength: 1
                                        type: string
                                    required:
                                    - apiVersion
                                    - kind
                                    type: object
                                required:
                                - replicas
                                - resource
                                type: object
                              sleep:
                                description: sleep waits so long, in wall time.
                                maxLength: 32
                                type: string
                                x-kubernetes-validations:
                                - message: must be a duration of up to a year, such
                                    as 500ms, 2s or 1h30m
                                  rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                    && duration(self) <= duration('8760h')
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of apply, generate, patch,
                                scale, delete, drain, fault, endFault, kill, restart,
                                sleep and expect
                              rule: '[has(self.apply), has(self.generate), has(self.patch),
                                has(self.scale), has(self.delete), has(self.drain),
                                has(self.fault), has(self.endFault), has(self.kill),
                                has(self.restart), has(self.sleep), has(self.expect)].exists_one(given,
                                given)'
                          maxItems: 25
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                        times:
                          description: times is how often they run.
                          format: int32
                          maximum: 1000
                          minimum: 1
                          type: integer
                      required:
                      - steps
                      - times
                      type: object
                    restart:
                      description: restart kills such a command if it runs, starts
                        it, and waits for its first request.
                      maxLength: 63
                      minLength: 1
                      type: string
                    scale:
                      description: scale sets the replicas of objects that have the
                        scale subresource.
                      properties:
                        replicas:
                          description: replicas is the new number.
                          format: int32
                          minimum: 0
                          type: integer
                        resource:
                          description: resource picks them, by name, selector or where.
                          properties:
                            apiVersion:
                              description: apiVersion is theirs, such as apps/v1.
                              maxLength: 320
                              minLength: 1
                              type: string
                            kind:
                              description: kind is theirs, such as Deployment.
                              maxLength: 63
                              minLength: 1
                              type: string
                            name:
                              description: name picks one.
                              maxLength: 253
                              type: string
                            namespace:
                              description: namespace is where they are, or * for all.
                                The default is "default", for a kind that has namespaces.
                              maxLength: 63
                              pattern: ^([*]|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                              type: string
                            selector:
                              description: selector matches their labels.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            where:
                              description: where narrows them to those for which an
                                expression about `object` is true.
                              maxLength: 4096
                              minLength: 1
                              type: string
                          required:
                          - apiVersion
                          - kind
                          type: object
                      required:
                      - replicas
                      - resource
                      type: object
                    sleep:
                      description: sleep waits so long, in wall time.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration of up to a year, such as 500ms,
                          2s or 1h30m
                        rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                          && duration(self) <= duration('8760h')
                  type: object
                  x-kubernetes-validations:
                  - message: give exactly one of apply, generate, patch, scale, delete,
                      drain, fault, endFault, kill, restart, sleep, expect and repeat
                    rule: '[has(self.apply), has(self.generate), has(self.patch),
                      has(self.scale), has(self.delete), has(self.drain), has(self.fault),
                      has(self.endFault), has(self.kill), has(self.restart), has(self.sleep),
                      has(self.expect), has(self.repeat)].exists_one(given, given)'
                maxItems: 200
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              timeout:
                description: 'timeout fails a run that takes longer, in wall time.
                  The default is none: each step has its own limit.'
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration of up to a year, such as 500ms, 2s or
                    1h30m
                  rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                    && duration(self) <= duration('8760h')
            required:
            - steps
            type: object
            x-kubernetes-validations:
            - message: a scenario runs once; to change it, delete it and create it
                again
              rule: self == oldSelf
          status:
            description: status is what has come of it.
            properties:
              applied:
                description: applied holds the UIDs of the first 1,000 that apply
                  steps created, which go even if they lose the annotation.
                items:
                  description: |-
                    UID is a type that holds unique ID values, including UUIDs.  Because we
                    don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                    intent and helps make sure that UIDs and names do not get conflated.
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: conditions holds Ready. When it is False, its message
                  names the cause.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              created:
                description: created lists where it has created objects. Each such
                  object has the annotation backlot.test/created-by.
                items:
                  description: Place is a kind in a namespace.
                  properties:
                    apiVersion:
                      description: apiVersion is the kind's.
                      type: string
                    kind:
                      description: kind is its name.
                      type: string
                    namespace:
                      description: namespace is empty for a kind that has none.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              done:
                description: done is how many steps have passed, out of how many,
                  repeats included.
                type: string
              failure:
                description: failure says why the phase is Failed or Error.
                properties:
                  at:
                    description: at is when it was noticed.
                    format: date-time
                    type: string
                  calls:
                    description: calls are the latest writes to the object, and the
                      latest calls that failed.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  events:
                    description: events are the latest of the object, and the latest
                      warnings around it.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  expected:
                    description: expected is what should have been so.
                    type: string
                  field:
                    description: field is the place in the spec, such as spec.steps[2].expect.
                    type: string
                  invariant:
                    description: invariant is the one that was broken.
                    type: string
                  message:
                    description: message is the cause in one sentence.
                    type: string
                  object:
                    description: object is the one at fault, as in Deployment default/web,
                      or else says what was picked.
                    type: string
                  seen:
                    description: seen is what was last seen instead.
                    type: string
                  step:
                    description: step is the one that failed, or was under way.
                    type: string
                required:
                - at
                - message
                type: object
              finishedAt:
                description: finishedAt is when it ended.
                format: date-time
                type: string
              invariants:
                description: invariants has an entry for each of spec.always.
                items:
                  description: InvariantResult is what has come of an invariant.
                  properties:
                    checks:
                      description: checks is how many states of its objects were checked.
                      format: int64
                      type: integer
                    finishedAt:
                      description: finishedAt is when it ended.
                      format: date-time
                      type: string
                    name:
                      description: name is the invariant's.
                      type: string
                    phase:
                      description: phase is how it stands.
                      enum:
                      - Pending
                      - Running
                      - Passed
                      - Failed
                      - Error
                      - Skipped
                      type: string
                    startedAt:
                      description: startedAt is when it began, or last began.
                      format: date-time
                      type: string
                  required:
                  - name
                  - phase
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              mark:
                description: mark is the journal's as the run began, for `backlot
                  calls --since`.
                format: int64
                type: integer
              observedGeneration:
                description: observedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              order:
                description: order is the latest that a step has given to the `backlot
                  run` which runs its commands.
                properties:
                  command:
                    description: command is its name.
                    type: string
                  number:
                    description: number rises with each order. The annotation backlot.test/order-done
                      gives it back.
                    format: int32
                    type: integer
                  restart:
                    description: restart says that it is to be started after the kill.
                    type: boolean
                required:
                - command
                - number
                type: object
              phase:
                description: 'phase is Running, and then the verdict: Passed, Failed
                  or Error.'
                enum:
                - Pending
                - Running
                - Passed
                - Failed
                - Error
                - Skipped
                type: string
              scheduling:
                description: scheduling holds the figures of the run's pods.
                properties:
                  bindingsPerSecond:
                    description: bindingsPerSecond is the pods that got a Node, over
                      the wall time from the first creation to the last binding.
                    format: int32
                    type: integer
                  finished:
                    description: finished is how many have ended or gone.
                    format: int32
                    type: integer
                  groupCount:
                    description: groupCount is how many values of the label groupBy
                      there were.
                    format: int32
                    type: integer
                  groupWaiting:
                    description: |-
                      groupWaiting is the time from a group's first creation until its last pod stopped waiting, over
                      all groups, in simulated time. For placeholders grouped by gang, it is the time to reserve.
                    properties:
                      max:
                        description: max is the longest.
                        type: string
                      p50:
                        description: p50 is the median.
                        type: string
                      p90:
                        description: p90 is what 90 in 100 do not exceed.
                        type: string
                      p95:
                        description: p95 is what 95 in 100 do not exceed.
                        type: string
                      p99:
                        description: p99 is what 99 in 100 do not exceed.
                        type: string
                    required:
                    - max
                    - p50
                    - p90
                    - p95
                    - p99
                    type: object
                  groups:
                    additionalProperties:
                      description: Figures describe how pods were scheduled. Their
                        times are simulated time.
                      properties:
                        finished:
                          description: finished is how many have ended or gone.
                          format: int32
                          type: integer
                        makespan:
                          description: makespan is the time from the first creation
                            to the last end, or to now while a pod is left.
                          type: string
                        pods:
                          description: pods is how many were created.
                          format: int32
                          type: integer
                        preemptions:
                          description: preemptions is how many the scheduler preempted.
                          format: int32
                          type: integer
                        scheduled:
                          description: scheduled is how many of them got a Node.
                          format: int32
                          type: integer
                        utilization:
                          additionalProperties:
                            format: int32
                            type: integer
                          description: utilization is, for each resource, the percentage
                            of all Nodes' allocatable that they requested over that
                            time.
                          type: object
                        waiting:
                          description: waiting is the time from a pod's creation to
                            its binding. One that has no Node counts with its wait
                            so far.
                          properties:
                            max:
                              description: max is the longest.
                              type: string
                            p50:
                              description: p50 is the median.
                              type: string
                            p90:
                              description: p90 is what 90 in 100 do not exceed.
                              type: string
                            p95:
                              description: p95 is what 95 in 100 do not exceed.
                              type: string
                            p99:
                              description: p99 is what 99 in 100 do not exceed.
                              type: string
                          required:
                          - max
                          - p50
                          - p90
                          - p95
                          - p99
                          type: object
                      required:
                      - finished
                      - makespan
                      - pods
                      - preemptions
                      - scheduled
                      - waiting
                      type: object
                    description: groups holds those of each value of the label groupBy,
                      for the first 100 values.
                    type: object
                  makespan:
                    description: makespan is the time from the first creation to the
                      last end, or to now while a pod is left.
                    type: string
                  pods:
                    description: pods is how many were created.
                    format: int32
                    type: integer
                  preemptions:
                    description: preemptions is how many the scheduler preempted.
                    format: int32
                    type: integer
                  scheduled:
                    description: scheduled is how many of them got a Node.
                    format: int32
                    type: integer
                  utilization:
                    additionalProperties:
                      format: int32
                      type: integer
                    description: utilization is, for each resource, the percentage
                      of all Nodes' allocatable that they requested over that time.
                    type: object
                  waiting:
                    description: waiting is the time from a pod's creation to its
                      binding. One that has no Node counts with its wait so far.
                    properties:
                      max:
                        description: max is the longest.
                        type: string
                      p50:
                        description: p50 is the median.
                        type: string
                      p90:
                        description: p90 is what 90 in 100 do not exceed.
                        type: string
                      p95:
                        description: p95 is what 95 in 100 do not exceed.
                        type: string
                      p99:
                        description: p99 is what 99 in 100 do not exceed.
                        type: string
                    required:
                    - max
                    - p50
                    - p90
                    - p95
                    - p99
                    type: object
                required:
                - finished
                - makespan
                - pods
                - preemptions
                - scheduled
                - waiting
                type: object
              speed:
                description: speed is the cluster's.
                format: int32
                type: integer
              startedAt:
                description: startedAt is when it began, or last began.
                format: date-time
                type: string
              steps:
                description: steps has an entry for each step, and for each one in
                  a group.
                items:
                  description: StepResult is what has come of a step.
                  properties:
                    action:
                      description: action is its kind, such as apply or expect.
                      type: string
                    finishedAt:
                      description: finishedAt is when it ended.
                      format: date-time
                      type: string
                    hits:
                      description: hits is what a fault has hit, once it has ended.
                      format: int64
                      type: integer
                    mark:
                      description: mark is the journal's as it last began, for `backlot
                        calls --since`.
                      format: int64
                      type: integer
                    name:
                      description: name is the step's.
                      type: string
                    passes:
                      description: passes counts how often it has passed, which in
                        a group can be more than once.
                      format: int32
                      type: integer
                    phase:
                      description: phase is how it stands, or how its latest run stands.
                      enum:
                      - Pending
                      - Running
                      - Passed
                      - Failed
                      - Error
                      - Skipped
                      type: string
                    startedAt:
                      description: startedAt is when it began, or last began.
                      format: date-time
                      type: string
                    took:
                      description: took is the wall time of all its runs.
                      type: string
                  required:
                  - action
                  - name
                  - phase
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
