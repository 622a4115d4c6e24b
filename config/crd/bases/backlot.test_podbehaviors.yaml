---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: podbehaviors.backlot.test
spec:
  group: backlot.test
  names:
    categories:
    - backlot
    kind: PodBehavior
    listKind: PodBehaviorList
    plural: podbehaviors
    singular: podbehavior
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.priority
      name: Priority
      type: integer
    - jsonPath: .status.selectedPods
      name: Selected
      type: integer
    - jsonPath: .status.governedPods
      name: Governed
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
          PodBehavior says how the containers of the selected pods start, run, log and exit.
          It also acts on pods that are running already.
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
            description: spec selects pods and describes their containers.
            properties:
              containers:
                description: containers describes containers. Each follows the first
                  entry that fits it.
                items:
                  description: ContainerBehavior describes a container. What it leaves
                    out, the container's command or the default decides.
                  properties:
                    exec:
                      description: exec holds replies to `kubectl exec`. The first
                        that fits answers.
                      items:
                        description: ExecReply is the answer to a command.
                        properties:
                          command:
                            description: command is the words that the command must
                              start with. With none, every command fits.
                            items:
                              maxLength: 4096
                              type: string
                            maxItems: 64
                            type: array
                            x-kubernetes-list-type: atomic
                          exitCode:
                            description: exitCode is the command's exit code. The
                              default is 0.
                            format: int32
                            maximum: 255
                            minimum: 0
                            type: integer
                          stderr:
                            description: stderr is written to standard error.
                            maxLength: 262144
                            type: string
                          stdout:
                            description: stdout is written to standard output.
                            maxLength: 262144
                            type: string
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    failingProbes:
                      description: failingProbes says when probes that the container
                        declares fail. All others succeed.
                      properties:
                        liveness:
                          description: liveness is when the liveness probe fails.
                          properties:
                            after:
                              description: after is how long after the container's
                                start the period begins.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration of up to a year, such
                                  as 500ms, 2s or 1h30m
                                rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                  && duration(self) <= duration('8760h')
                            for:
                              description: for is how long it lasts. The default is
                                to the end of the run.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration of up to a year, such
                                  as 500ms, 2s or 1h30m
                                rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                  && duration(self) <= duration('8760h')
                          type: object
                        readiness:
                          description: readiness is when the readiness probe fails.
                          properties:
                            after:
                              description: after is how long after the container's
                                start the period begins.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration of up to a year, such
                                  as 500ms, 2s or 1h30m
                                rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                  && duration(self) <= duration('8760h')
                            for:
                              description: for is how long it lasts. The default is
                                to the end of the run.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration of up to a year, such
                                  as 500ms, 2s or 1h30m
                                rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                  && duration(self) <= duration('8760h')
                          type: object
                        startup:
                          description: startup is when the startup probe fails.
                          properties:
                            after:
                              description: after is how long after the container's
                                start the period begins.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration of up to a year, such
                                  as 500ms, 2s or 1h30m
                                rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                  && duration(self) <= duration('8760h')
                            for:
                              description: for is how long it lasts. The default is
                                to the end of the run.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration of up to a year, such
                                  as 500ms, 2s or 1h30m
                                rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                  && duration(self) <= duration('8760h')
                          type: object
                      type: object
                    image:
                      description: image limits the entry to containers with exactly
                        this image.
                      maxLength: 1024
                      type: string
                    jitter:
                      description: jitter is the most that is added to each of startAfter,
                        readyAfter and runFor, where they are set.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration of up to a year, such as 500ms,
                          2s or 1h30m
                        rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                          && duration(self) <= duration('8760h')
                    name:
                      description: name picks a container of any kind. Without one,
                        the entry fits every main container.
                      maxLength: 63
                      type: string
                    pullError:
                      description: pullError makes pulls of the image fail.
                      properties:
                        message:
                          description: message is the registry's answer. The default
                            is "not found".
                          maxLength: 512
                          type: string
                        times:
                          description: times is how many pulls fail before one succeeds.
                            The default is all of them.
                          format: int32
                          minimum: 1
                          type: integer
                      type: object
                    readyAfter:
                      description: readyAfter is how long after its start the container
                        can first be ready.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration of up to a year, such as 500ms,
                          2s or 1h30m
                        rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                          && duration(self) <= duration('8760h')
                    runs:
                      description: runs has one entry for each start of the container.
                        The last one repeats.
                      items:
                        description: |-
                          Run is one run of a container. If it has none of runFor, exitCode and reason, the
                          container's command or the default decides whether it ends.
                        properties:
                          exitCode:
                            description: exitCode is its exit code. The default is
                              0, or 137 for the reason OOMKilled.
                            format: int32
                            maximum: 255
                            minimum: 0
                            type: integer
                          logs:
                            description: logs are the lines that it writes as it starts.
                            items:
                              maxLength: 16384
                              type: string
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                          reason:
                            description: reason is the reason of its exit. The default
                              is Completed for code 0, and else Error.
                            maxLength: 64
                            type: string
                          runFor:
                            description: runFor is how long the container runs. With
                              only an exitCode or a reason, it exits shortly.
                            maxLength: 32
                            type: string
                            x-kubernetes-validations:
                            - message: must be a duration of up to a year, such as
                                500ms, 2s or 1h30m
                              rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                                && duration(self) <= duration('8760h')
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    startAfter:
                      description: startAfter is how long each start of the container
                        takes. The default is no time.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration of up to a year, such as 500ms,
                          2s or 1h30m
                        rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                          && duration(self) <= duration('8760h')
                    stopAfter:
                      description: |-
                        stopAfter is how long the container takes to exit when it is told to stop. Past
                        its grace period it is killed, with code 137. The default is no time.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration of up to a year, such as 500ms,
                          2s or 1h30m
                        rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                          && duration(self) <= duration('8760h')
                    stopExitCode:
                      description: stopExitCode is its exit code when it is told to
                        stop.
                      format: int32
                      maximum: 255
                      minimum: 0
                      type: integer
                    usage:
                      description: |-
                        usage is what the running container uses. Memory above its limit is an OOM kill,
                        and more than the node has is an eviction.
                      properties:
                        cpu:
                          anyOf:
                          - type: integer
                          - type: string
                          description: cpu is the CPU that it uses, up to its limit.
                            The default is 1m.
                          maxLength: 32
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a quantity of zero or more, such as 4,
                              500m or 16Gi
                            rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$'')'
                        ephemeral-storage:
                          anyOf:
                          - type: integer
                          - type: string
                          description: ephemeral-storage is the local disk that it
                            fills. Above its limit, the pod is evicted.
                          maxLength: 32
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a quantity of zero or more, such as 4,
                              500m or 16Gi
                            rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$'')'
                        memory:
                          anyOf:
                          - type: integer
                          - type: string
                          description: memory is its working set. The default is 4Mi.
                          maxLength: 32
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a quantity of zero or more, such as 4,
                              500m or 16Gi
                            rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$'')'
                      type: object
                  type: object
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              priority:
                description: |-
                  priority decides between behaviours that select the same pod: the highest
                  governs it alone, and among equals the first by name. The default is 0.
                format: int32
                type: integer
              seed:
                description: seed changes the jitter, which otherwise depends only
                  on the names of the pod and the container.
                format: int64
                type: integer
              selector:
                description: selector picks pods in the same namespace. An empty one
                  picks them all.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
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
            required:
            - containers
            - selector
            type: object
          status:
            description: status counts the pods.
            properties:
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
              governedPods:
                description: governedPods is the number of those that no other behaviour
                  outranks it for.
                format: int32
                type: integer
              observedGeneration:
                description: observedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              selectedPods:
                description: selectedPods is the number of pods that the selector
                  picks, less those on real nodes.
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
