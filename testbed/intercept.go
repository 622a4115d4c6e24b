package testbed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"

	"github.com/backlot-testbed/backlot/api/v1alpha1"
	"github.com/backlot-testbed/backlot/internal/fakes/apiserver"
)

// Request is a request to the API server: its User, Verb, Resource, Namespace and Name. Decode reads its Body.
type Request = apiserver.Request

// Reply is what an interceptor returns to answer a request with an object in the server's place.
func Reply(object runtime.Object) error { return &reply{object} }

type reply struct{ object runtime.Object }

func (*reply) Error() string { return "an interceptor's reply" }

// Intercept has handler see each request that matches before the server does, until remove is called, as handler itself may do.
// If it returns nil the request goes through. An error is the answer, with its status if it has one, as
// those of apierrors do; see [Reply] too. It spares whom API faults spare, so it can use [Testbed.Client].
func (tb *Testbed) Intercept(ctx context.Context, requests v1alpha1.Requests, handler func(context.Context, *Request) error) (remove func(), err error) {
	if tb.control == nil {
		return nil, errors.New("only Backlot's own control plane lets requests be intercepted")
	}
	if _, err := apiserver.NamedResources(tb.control.Discovery(), requests); err != nil {
		return nil, err
	}
	stop, err := tb.control.Intercept(ctx, requests, func(ctx context.Context, request *Request) (answer *apiserver.Answer) {
		defer func() {
			if cause := recover(); cause != nil {
				answer = tb.answerOf(fmt.Errorf("the test's interceptor panicked: %v", cause))
			}
		}()
		return tb.answerOf(handler(ctx, request))
	})
	if err != nil {
		return nil, err
	}
	tb.mu.Lock()
	defer tb.mu.Unlock()
	tb.onStop(func() error {
		stop()
		return nil
	})
	return stop, nil
}

func (tb *Testbed) answerOf(err error) *apiserver.Answer {
	if err == nil {
		return nil
	}
	if given, ok := errors.AsType[*reply](err); ok {
		object := given.object.DeepCopyObject()
		kind, err := tb.client.GroupVersionKindFor(object)
		object.GetObjectKind().SetGroupVersionKind(kind)
		body, encodeErr := json.Marshal(object)
		return cmp.Or(tb.answerOf(errors.Join(err, encodeErr)), &apiserver.Answer{Code: http.StatusOK, Body: body})
	}
	var known apierrors.APIStatus = apierrors.NewInternalError(err)
	errors.As(err, &known)
	status := known.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	if status.Code < http.StatusBadRequest || status.Code > 599 {
		status.Code = http.StatusInternalServerError
	}
	body, _ := json.Marshal(status)
	return &apiserver.Answer{Code: int(status.Code), RetryAfter: ptr.Deref(status.Details, metav1.StatusDetails{}).RetryAfterSeconds, Body: body}
}
