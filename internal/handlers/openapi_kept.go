package handlers

import (
	"sync"
	"time"

	"decort-console/internal/openapi"
)

// documentKeep is how long the decoded document outlasts the last view of the reference.
const documentKeep = 2 * time.Minute

// A keptDocument is the decoded OpenAPI document. It takes megabytes, so it is kept only while somebody reads it.
type keptDocument struct {
	mu       sync.Mutex
	document *openapi.Document
	dropping *time.Timer
}

// get returns a document that its callers share, and so must not change.
func (k *keptDocument) get(decode func() (*openapi.Document, error)) (*openapi.Document, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.document == nil {
		document, err := decode()
		if err != nil {
			return nil, err
		}
		k.document, k.dropping = document, time.AfterFunc(documentKeep, k.drop)
	}
	k.dropping.Reset(documentKeep)
	return k.document, nil
}

func (k *keptDocument) drop() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.document = nil
}
