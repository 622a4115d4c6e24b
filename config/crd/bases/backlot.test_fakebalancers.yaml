---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: fakebalancers.backlot.test
spec:
  group: backlot.test
  names:
    categories:
    - backlot
    kind: FakeBalancer
    listKind: FakeBalancerList
    plural: fakebalancers
    singular: fakebalancer
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.cloud
      name: Cloud
      type: string
    - jsonPath: .spec.service
      name: Service
      type: string
    - jsonPath: .status.address
      name: Address
      type: string
    - jsonPath: .status.ports
      name: Ports
      type: string
    - jsonPath: .status.health
      name: Healthy
      type: string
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
          FakeBalancer is one load balancer in a FakeCloud. The cloud makes one for each
          LoadBalancer Service and each Ingress of Backlot's class; one that a user declares just holds its address.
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
            description: spec describes the balancer.
            properties:
              address:
                description: address asks for one address of the cloud's pools. The
                  default is any free one.
                maxLength: 45
                type: string
                x-kubernetes-validations:
                - message: must be an IP address, such as 203.0.113.10
                  rule: isIP(self)
              cloud:
                description: cloud names the FakeCloud that the balancer is in.
                maxLength: 63
                minLength: 1
                pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                type: string
                x-kubernetes-validations:
                - message: cloud cannot change
                  rule: self == oldSelf
              externalTrafficPolicy:
                description: |-
                  externalTrafficPolicy Local counts a backend as healthy only while it has a ready
                  endpoint of the Service. The default is Cluster.
                enum:
                - Cluster
                - Local
                type: string
              ipFamilies:
                description: |-
                  ipFamilies are the families in which the balancer has an address, the primary
                  first. The default is the family of address, or else of the cloud's first pool.
                items:
                  description: |-
                    IPFamily represents the IP Family (IPv4 or IPv6). This type is used
                    to express the family of an IP expressed by a type (e.g. service.spec.ipFamilies).
                  enum:
                  - IPv4
                  - IPv6
                  type: string
                maxItems: 2
                type: array
                x-kubernetes-list-type: set
              nodeNames:
                description: nodeNames lists the backends by name.
                items:
                  maxLength: 253
                  type: string
                maxItems: 20000
                type: array
                x-kubernetes-list-type: set
              nodeSelector:
                description: |-
                  nodeSelector picks a declared balancer's backends among the cloud's Nodes.
                  The default is all of them. A Service's balancer gets its own from the service controller.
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
              ports:
                description: ports are the ports on which the balancer listens.
                items:
                  description: BalancerPort is a port on which a balancer listens.
                  properties:
                    port:
                      description: port is the port's number.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    protocol:
                      default: TCP
                      description: protocol is the port's protocol.
                      enum:
                      - TCP
                      - UDP
                      - SCTP
                      type: string
                  required:
                  - port
                  type: object
                maxItems: 1024
                type: array
                x-kubernetes-list-map-keys:
                - port
                - protocol
                x-kubernetes-list-type: map
              service:
                description: service names the Service that the balancer is for.
                maxLength: 253
                type: string
              sourceRanges:
                description: sourceRanges are the clients that may connect. The default
                  is all.
                items:
                  description: CIDR is a range of IPv4 or IPv6 addresses, such as
                    203.0.113.0/24.
                  maxLength: 43
                  type: string
                  x-kubernetes-validations:
                  - message: must be a network and its prefix length, such as 203.0.113.0/24
                    rule: isCIDR(self) && cidr(self) == cidr(self).masked()
                maxItems: 1024
                type: array
                x-kubernetes-list-type: set
            required:
            - cloud
            type: object
            x-kubernetes-validations:
            - message: give nodeSelector or nodeNames, not both
              rule: '!has(self.nodeSelector) || !has(self.nodeNames)'
            - message: externalTrafficPolicy Local needs a service
              rule: has(self.service) || self.?externalTrafficPolicy.orValue('Cluster')
                != 'Local'
          status:
            description: status is what the cloud made of it.
            properties:
              address:
                description: 'address is what the balancer is known by: its host name,
                  or else its primary address.'
                maxLength: 253
                type: string
              addresses:
                description: addresses are the addresses that the balancer holds,
                  the primary first.
                items:
                  maxLength: 45
                  type: string
                maxItems: 2
                type: array
                x-kubernetes-list-type: atomic
              backends:
                description: backends is the number of Nodes behind the balancer.
                  A cloud of more than 50 balancers leaves it out.
                format: int32
                type: integer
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
              health:
                description: |-
                  health sums the backends up, as in "2/3". In a cloud of more than 50 balancers it reads
                  "all" or "all but 1", so that a new Node does not rewrite every balancer.
                maxLength: 32
                type: string
              healthyBackends:
                description: |-
                  healthyBackends is the number of those that take traffic. A cloud of more than
                  50 balancers gives it only under externalTrafficPolicy Local.
                format: int32
                type: integer
              hostname:
                description: hostname is the balancer's name, in a cloud that gives
                  names.
                maxLength: 253
                type: string
              observedGeneration:
                description: observedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              ports:
                description: ports shows the first of the ports on which it listens,
                  as in "80/TCP,443/TCP".
                maxLength: 128
                type: string
              upAt:
                description: upAt is when a balancer that is being provisioned will
                  be up.
                format: date-time
                type: string
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.cloud
    served: true
    storage: true
    subresources:
      status: {}
