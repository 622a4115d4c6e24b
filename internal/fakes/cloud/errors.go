package cloud

import (
	"errors"
	"fmt"
	"time"

	cloudproviderapi "k8s.io/cloud-provider/api"
)

// The kinds of refusal, for errors.Is. Kubernetes' own, such as InstanceNotFound, are returned bare, since its controllers compare them.
var (
	ErrNotFound           = errors.New("not found")
	ErrInvalid            = errors.New("invalid request")
	ErrConflict           = errors.New("in conflict with another resource")
	ErrQuotaExceeded      = errors.New("quota exceeded")
	ErrAddressUnavailable = errors.New("address unavailable")
	ErrInjected           = errors.New("failed by a fault")
	ErrThrottled          = errors.New("throttled")
	ErrNoCapacity         = errors.New("no capacity")
	ErrNotReady           = errors.New("not ready")
)

// refusal has a message of its own, and is each of its causes.
type refusal struct {
	message string
	causes  []error
}

func (r *refusal) Error() string   { return r.message }
func (r *refusal) Unwrap() []error { return r.causes }

func refuse(kind error, format string, args ...any) *refusal {
	return &refusal{fmt.Sprintf(format, args...), []error{kind}}
}

// retryAfter has the service controller ask again after delay, without backing off.
func (r *refusal) retryAfter(delay time.Duration) *refusal {
	r.causes = append(r.causes, cloudproviderapi.NewRetryError(r.message, delay))
	return r
}
