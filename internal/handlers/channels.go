package handlers

import (
	"cmp"
	"errors"
	"net/http"

	"decort-console/internal/notify"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// This file has what the page and the JSON of a person's channels share. While the controller cannot vouch
// for the caller, they may look and remove, but make nothing go out.

func channelOf(c store.Channel) views.Channel {
	return views.Channel{ID: c.ID, Kind: string(c.Kind), Name: c.Name, Lang: string(c.Lang), CreatedAt: c.CreatedAt}
}

func deliveryOf(r *http.Request, d store.Delivery) views.Delivery {
	lang := envOf(r).Lang
	view := views.Delivery{ID: d.ID, NoticeID: d.Notice.ID, Summary: d.Notice.Text.In(lang), ChannelID: d.Channel.ID,
		Channel: d.Channel.Name, State: string(d.State), Attempts: d.Attempts, Problem: d.Problem.In(lang),
		CreatedAt: d.Notice.At, UpdatedAt: d.UpdatedAt,
		CanRetry: d.State == store.Undelivered && d.Notice.Topic != store.TopicTest}
	if d.State == store.Pending && d.DueAt.After(d.UpdatedAt) {
		view.NextAttemptAt = d.DueAt
	}
	return view
}

func (s *Server) readChannels(r *http.Request) ([]views.Channel, error) {
	channels, err := s.Store.Channels(r.Context(), envOf(r).User)
	shown := make([]views.Channel, len(channels))
	for i, c := range channels {
		shown[i] = channelOf(c)
	}
	return shown, err
}

func (s *Server) readDeliveries(r *http.Request) (p listParams, list listOf[views.Delivery], err error) {
	if p, err = pagedParams(r); err != nil {
		return p, list, err
	}
	deliveries, err := s.Store.Deliveries(r.Context(), envOf(r).User, p.size, p.offset())
	if err != nil {
		return p, list, err
	}
	list.Items = []views.Delivery{}
	for _, d := range deliveries {
		list.Items = append(list.Items, deliveryOf(r, d))
	}
	list.Total, err = p.total(r, len(deliveries), func(most int) (int, error) {
		return s.Store.CountDeliveries(r.Context(), envOf(r).User, most)
	})
	return p, list, err
}

func (s *Server) readNoticeSettings(r *http.Request) (settings views.NoticeSettings, err error) {
	settings = views.NoticeSettings{Mail: s.Notify.Mail.Host != "",
		MailDomains: append([]string{}, s.Notify.Mail.Domains...), WebhookHosts: []string{}}
	for _, origin := range s.Notify.WebhookHosts {
		settings.WebhookHosts = append(settings.WebhookHosts, origin.String())
	}
	settings.Successes, err = s.Store.WantsSuccesses(r.Context(), envOf(r).User)
	return settings, err
}

func (s *Server) setSuccesses(r *http.Request, wanted bool) error {
	if err := callerOf(r).Unchecked; err != nil {
		return err
	}
	return s.Store.SetWantsSuccesses(r.Context(), envOf(r).User, wanted)
}

// addChannel gives the only view of a channel that has its secret.
func (s *Server) addChannel(r *http.Request, request notify.Request) (view views.Channel, err error) {
	if err := callerOf(r).Unchecked; err != nil {
		return view, err
	}
	request.Lang = cmp.Or(request.Lang, envOf(r).Lang)
	added, secret, err := s.Notify.AddChannel(r.Context(), callerOf(r).actor, request)
	if errors.Is(err, store.ErrTooManyChannels) {
		return view, refuse(http.StatusConflict, "You may have %s addresses and webhooks in all. Remove one first.",
			notify.MaxChannels)
	}
	view = channelOf(added)
	view.Secret = secret
	return view, err
}

func (s *Server) sendTest(r *http.Request, channelID string) (deliveryID int64, err error) {
	if err := callerOf(r).Unchecked; err != nil {
		return 0, err
	}
	deliveryID, err = s.Notify.SendTest(r.Context(), envOf(r).User, channelID)
	if errors.Is(err, store.ErrTooManyTests) {
		return 0, refuse(http.StatusTooManyRequests, "You may send %s tests in an hour.", notify.TestsPerHour)
	}
	return deliveryID, err
}

func (s *Server) redeliver(r *http.Request, id int64) (queued bool, err error) {
	if err := callerOf(r).Unchecked; err != nil {
		return false, err
	}
	return s.Store.Redeliver(r.Context(), envOf(r).User, id)
}
