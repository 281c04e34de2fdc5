package handlers

import (
	"testing"
	"testing/synctest"
	"time"

	"decort-console/internal/openapi"
)

func TestTheDocumentIsDecodedOnceWhileItIsReadAndDroppedAfterwards(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var kept keptDocument
		decoded := 0
		decode := func() (*openapi.Document, error) { decoded++; return &openapi.Document{}, nil }
		for _, view := range []struct {
			after time.Duration
			want  int
		}{{0, 1}, {documentKeep - time.Second, 1}, {documentKeep - time.Second, 1}, {documentKeep + time.Second, 2}} {
			time.Sleep(view.after)
			if document, err := kept.get(decode); document == nil || err != nil || decoded != view.want {
				t.Errorf("after %s: %v, and decoded %d times, want %d", view.after, err, decoded, view.want)
			}
		}
	})
}
