package handlers

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/job"
)

// This file lets a script wait for a job with one request.

// maxWait stands for any longer time.
const maxWait = 5 * time.Minute

// parseWait takes a bare number for seconds.
func parseWait(text string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	wait, err := time.ParseDuration(strings.ToLower(text))
	if err != nil || wait < 0 {
		return 0, i18n.M("Use a time such as 30s or 2m.")
	}
	return min(wait, maxWait), nil
}

func (s *Server) jobAfterWait(w http.ResponseWriter, r *http.Request) error {
	var wait time.Duration
	f := form.New(r.URL.Query())
	form.Declare(f, &wait, "wait", "Wait", form.TextBox, parseWait, time.Duration.String).Optional()
	heedFields(r, f)
	if err := paramFaults(f); err != nil {
		return err
	}
	if wait == 0 {
		return s.jobJSON(w, r)
	}
	j, err := s.readableJob(r, chi.URLParam(r, "job"))
	if err != nil {
		return err
	}
	if err := s.awaitRest(r, j, wait); err != nil {
		return err
	}
	s.authenticate(s.handle(s.jobJSON)).ServeHTTP(w, r) // the caller may have lost their sign-in or a right meanwhile
	return nil
}

func atRest(j *job.Job) bool { return j.State.Ended() || j.State.WaitsForPerson() }

// awaitRest returns when the job is at rest, the time is up, the client has left or the console shuts down.
// It counts as one of the caller's streams, and takes turns with them.
func (s *Server) awaitRest(r *http.Request, j *job.Job, wait time.Duration) error {
	if atRest(j) {
		return nil
	}
	key := feedKey{user: callerOf(r).User}
	shared := s.streams.open(key, s.MaxStreams, 0)
	if shared == nil {
		return s.tooManyStreams()
	}
	defer s.streams.close(key)
	ctx, cancel := context.WithTimeout(r.Context(), wait)
	defer cancel()
	stopWatching := context.AfterFunc(s.draining, cancel)
	defer stopWatching()
	news, unsubscribe := s.Jobs.Subscribe(j.Owner)
	defer unsubscribe()
	heartbeat := time.NewTicker(s.Heartbeat) // for news from another replica that was lost
	defer heartbeat.Stop()

	for {
		now, err := s.Store.Job(r.Context(), j.ID)
		if err != nil || atRest(now) {
			return err
		}
		select {
		case <-ctx.Done():
			return r.Context().Err()
		case <-news:
		case <-heartbeat.C:
		}
		_ = shared.turns.Wait(ctx) // it fails only when the time is as good as up
	}
}
