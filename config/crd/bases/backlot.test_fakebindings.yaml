---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: fakebindings.backlot.test
spec:
  group: backlot.test
  names:
    categories:
    - backlot
    kind: FakeBinding
    listKind: FakeBindingList
    plural: fakebindings
    singular: fakebinding
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.replicas
      name: Assigned
      type: integer
    - jsonPath: .status.readyReplicas
      name: Ready
      type: integer
    - jsonPath: .status.unplacedReplicas
      name: Unplaced
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          FakeBinding assigns replicas to FakeClusters, and runs them there as pods. It is Ready
          when every member reports its share ready, and no replica waits to be rescheduled.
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
            description: spec describes the replicas and their members.
            properties:
              clusters:
                description: clusters says how many each member is to run. A change
                  of its names or replicas undoes all moves.
                items:
                  description: Assignment is a member's share.
                  properties:
                    name:
                      description: name is the FakeCluster's.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                    replicas:
                      description: replicas is how many it is to run.
                      format: int32
                      maximum: 100000
                      minimum: 0
                      type: integer
                    script:
                      description: script replaces what the member reports.
                      properties:
                        readyReplicas:
                          description: readyReplicas is how many are ready. The default
                            is all that are not unschedulable.
                          format: int32
                          maximum: 100000
                          minimum: 0
                          type: integer
                        statusLost:
                          description: statusLost withholds the ready count, which
                            descheduling then takes as -1.
                          type: boolean
                        unschedulableReplicas:
                          description: |-
                            unschedulableReplicas is how many of the share are unschedulable, whatever the
                            threshold. Those that are descheduled stop counting, as pods would.
                          format: int32
                          maximum: 100000
                          minimum: 0
                          type: integer
                      type: object
                  required:
                  - name
                  - replicas
                  type: object
                maxItems: 512
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              descheduling:
                description: descheduling takes from each member the replicas that
                  it cannot schedule. By default it is off.
                properties:
                  clusterSelector:
                    additionalProperties:
                      type: string
                    description: clusterSelector narrows those members to the FakeClusters
                      that have these labels.
                    maxProperties: 64
                    type: object
                  interval:
                    description: interval is the time from one round to the next.
                      The default is 2m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of up to a year, such as 500ms,
                        2s or 1h30m
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                        && duration(self) <= duration('8760h')
                  reschedule:
                    description: reschedule gives the freed replicas to members that
                      have room. By default they are dropped.
                    type: boolean
                  unschedulableThreshold:
                    description: unschedulableThreshold is how long a pod must have
                      been unschedulable for a round to count it. The default is 5m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of up to a year, such as 500ms,
                        2s or 1h30m
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                        && duration(self) <= duration('8760h')
                type: object
              nodeAffinity:
                description: nodeAffinity narrows them further.
                properties:
                  nodeSelectorTerms:
                    description: Required. A list of node selector terms. The terms
                      are ORed.
                    items:
                      description: |-
                        A null or empty node selector term matches no objects. The requirements of
                        them are ANDed.
                        The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                      properties:
                        matchExpressions:
                          description: A list of node selector requirements by node's
                            labels.
                          items:
                            description: |-
                              A node selector requirement is a selector that contains values, a key, and an operator
                              that relates the key and values.
                            properties:
                              key:
                                description: The label key that the selector applies
                                  to.
                                type: string
                              operator:
                                description: |-
                                  Represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                type: string
                              values:
                                description: |-
                                  An array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. If the operator is Gt or Lt, the values
                                  array must have a single element, which will be interpreted as an integer.
                                  This array is replaced during a strategic merge patch.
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
                        matchFields:
                          description: A list of node selector requirements by node's
                            fields.
                          items:
                            description: |-
                              A node selector requirement is a selector that contains values, a key, and an operator
                              that relates the key and values.
                            properties:
                              key:
                                description: The label key that the selector applies
                                  to.
                                type: string
                              operator:
                                description: |-
                                  Represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                type: string
                              values:
                                description: |-
                                  An array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. If the operator is Gt or Lt, the values
                                  array must have a single element, which will be interpreted as an integer.
                                  This array is replaced during a strategic merge patch.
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
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - nodeSelectorTerms
                type: object
                x-kubernetes-map-type: atomic
              nodeSelector:
                additionalProperties:
                  type: string
                description: nodeSelector narrows the Nodes of a member on which they
                  run.
                maxProperties: 64
                type: object
              priorityClassName:
                description: priorityClassName is that of their pods.
                maxLength: 253
                type: string
              replicaResources:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                description: replicaResources is what each replica requests. A change
                  of it, or of the next four fields, replaces the pods.
                maxProperties: 16
                type: object
                x-kubernetes-validations:
                - message: each must be a quantity, such as 4, 500m or 16Gi
                  rule: self.all(k, type(self[k]) == int || isQuantity(self[k]))
              tolerations:
                description: tolerations are those of their pods. They also let them
                  be rescheduled to a member that has taints.
                items:
                  description: |-
                    The pod this Toleration is attached to tolerates any taint that matches
                    the triple <key,value,effect> using the matching operator <operator>.
                  properties:
                    effect:
                      description: |-
                        Effect indicates the taint effect to match. Empty means match all taint effects.
                        When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                      type: string
                    key:
                      description: |-
                        Key is the taint key that the toleration applies to. Empty means match all taint keys.
                        If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                      type: string
                    operator:
                      description: |-
                        Operator represents a key's relationship to the value.
                        Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                        Exists is equivalent to wildcard for value, so that a pod can
                        tolerate all taints of a particular category.
                        Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                      type: string
                    tolerationSeconds:
                      description: |-
                        TolerationSeconds represents the period of time the toleration (which must be
                        of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                        it is not set, which means tolerate the taint forever (do not evict). Zero and
                        negative values will be treated as 0 (evict immediately) by the system.
                      format: int64
                      type: integer
                    value:
                      description: |-
                        Value is the taint value the toleration matches to.
                        If the operator is Exists, the value should be empty, otherwise just a regular string.
                      type: string
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
            type: object
          status:
            description: status is where they are.
            properties:
              clusters:
                description: clusters has an entry for each member that has or had
                  replicas.
                items:
                  description: MemberStatus is how a member's share stands.
                  properties:
                    descheduledReplicas:
                      description: descheduledReplicas is how many have been taken
                        from it.
                      format: int32
                      type: integer
                    missingSince:
                      description: missingSince is the time since which there has
                        been no such FakeCluster.
                      format: date-time
                      type: string
                    name:
                      description: name is the FakeCluster's.
                      type: string
                    readyReplicas:
                      description: readyReplicas is how many are Ready. It is left
                        out while the member's status is missing.
                      format: int32
                      type: integer
                    replicas:
                      description: replicas is how many it is assigned now.
                      format: int32
                      type: integer
                    unschedulableReplicas:
                      description: unschedulableReplicas is how many the scheduler
                        finds no Node for.
                      format: int32
                      type: integer
                  required:
                  - name
                  - replicas
                  type: object
                maxItems: 1024
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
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
              observedGeneration:
                description: observedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              origin:
                description: origin is the assignment from which the moves began.
                properties:
                  hash:
                    description: hash is that of the members' names and replicas.
                    type: string
                  time:
                    description: time is when they were taken up. Rounds of descheduling
                      count from it.
                    format: date-time
                    type: string
                required:
                - hash
                - time
                type: object
              readyReplicas:
                description: readyReplicas is how many they report ready.
                format: int32
                type: integer
              replicaRequests:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                description: |-
                  replicaRequests is what the pods that were last descheduled requested, with all that a LimitRange
                  or a webhook added. Rescheduling looks for that much room. Any change of the spec clears it.
                type: object
              replicas:
                description: replicas is how many the members are assigned now.
                format: int32
                type: integer
              unplacedReplicas:
                description: unplacedReplicas is how many were descheduled and have
                  no member. With replicas it makes the spec's total.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
