package apiserver

import (
	"context"
	"net/http"
	"time"

	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/backlot-testbed/backlot/internal/journal"
)

// RecordRefusals returns an authorizer that puts the requests which it refuses in the journal. They never reach Wrap.
func (f *Filter) RecordRefusals(inner authorizer.Authorizer) authorizer.Authorizer {
	return refusals{inner, f.Journal}
}

type refusals struct {
	authorizer.Authorizer
	journal *journal.Journal
}

func (r refusals) Authorize(ctx context.Context, asked authorizer.Attributes) (authorizer.Decision, string, error) {
	decision, reason, err := r.Authorizer.Authorize(ctx, asked)
	// Impersonation asks further questions, which are no requests.
	if info, _ := request.RequestInfoFrom(ctx); decision != authorizer.DecisionAllow && err == nil && info != nil && info.IsResourceRequest && info.Verb == asked.GetVerb() {
		call := newRequest(&http.Request{}, asked.GetUser().GetName(), info).entry(&http.Request{})
		call.Time, call.Code = time.Now(), http.StatusForbidden
		r.journal.Record(call)
	}
	return decision, reason, err
}
