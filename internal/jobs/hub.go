package jobs

import "sync"

// A hub tells subscribers that there are new events. They read the events from the
// store, so a slow one holds nobody up and misses nothing.
type hub struct {
	mu          sync.Mutex
	subscribers map[chan struct{}]string
}

// Subscribe returns a channel that is signalled after each event of an owner, or with "", of anyone.
func (h *hub) Subscribe(owner string) (news <-chan struct{}, cancel func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.subscribers == nil {
		h.subscribers = map[chan struct{}]string{}
	}
	channel := make(chan struct{}, 1)
	h.subscribers[channel] = owner
	return channel, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.subscribers, channel)
	}
}

// Publish signals the subscribers of an owner, or with "", all.
func (h *hub) Publish(owner string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for channel, wanted := range h.subscribers {
		if wanted == "" || owner == "" || wanted == owner {
			signal(channel)
		}
	}
}

func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
