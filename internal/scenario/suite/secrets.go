package suite

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/internal/scenario/feed"
)

var allSecrets = feed.Query{Kind: corev1.SchemeGroupVersion.WithKind("Secret")}

// followSecrets learns those too that are gone by the end, since output and events may still show them.
// Whoever may not read Secrets has only the files' to hide.
func (s *session) followSecrets(ctx context.Context) {
	changes := s.learnSecrets(ctx)
	go func() {
		for changes != nil {
			err := changes.Follow(ctx, time.Time{}, func(change feed.Change) error {
				s.secrets.Learn(change.Object)
				return nil
			})
			if changes.Close(); !errors.Is(err, feed.ErrGap) {
				return
			}
			changes = s.learnSecrets(ctx)
		}
	}()
}

func (s *session) learnSecrets(ctx context.Context) *feed.Feed {
	changes, secrets, err := feed.Open(ctx, s.Client, allSecrets)
	if err != nil {
		return nil
	}
	for _, secret := range secrets {
		s.secrets.Learn(secret)
	}
	return changes
}
