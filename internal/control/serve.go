package control

import (
	"encoding/json"
	"net/http"

	"github.com/backlot-testbed/backlot/internal/journal"
)

// maxRequest leaves room for a batch of calls, or an object in an answer.
const maxRequest = 16 << 20

// Handle serves a call whose request and reply are JSON. An error is the caller's.
func Handle[Request, Reply any](mux *http.ServeMux, path string, do func(Request) (Reply, error)) {
	mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		var request Request
		var reply Reply
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&request)
		if err == nil {
			reply, err = do(request)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(reply)
	})
}

// ServeJournal serves the calls that read a journal.
func ServeJournal(mux *http.ServeMux, calls *journal.Journal) {
	Handle(mux, PathCalls, func(query journal.Query) (journal.Page, error) { return calls.Find(query), nil })
	Handle(mux, PathSummary, func(query journal.Query) (journal.Summary, error) { return calls.Summarize(query), nil })
}
