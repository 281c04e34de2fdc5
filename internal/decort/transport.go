package decort

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"sync/atomic"
	"time"
)

const (
	maxReply     = 256 << 20
	maxErrorBody = 64 << 10
	// uploadName is what the vendor's clients call the only file that the API takes, a cluster's certificate.
	uploadName = "ca.crt"
)

// open makes one request and returns a response whose status is a 2xx.
func (c *Client) open(ctx context.Context, via *http.Client, call Call, token Token) (*http.Response, error) {
	path := call.Endpoint(c.mode)
	values, secrets := call.values(c.mode)
	secrets = append(secrets, token.Secret)
	if token.Legacy {
		values.Set("authkey", token.Secret)
	}
	address := c.controller.config.URL + "/restmachine/" + path
	if call.verb == http.MethodGet {
		address += "?" + values.Encode() // clients send the body; the server is thought to read the query
	}
	body, contentType := encodeBody(call, values)

	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx,
		&httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := http.NewRequestWithContext(ctx, cmp.Or(call.verb, http.MethodPost), address, bytes.NewReader(body))
	if err != nil {
		return nil, networkError(path, err, false)
	}
	req.Header.Set("Content-Type", contentType)
	req.Header.Set("Accept", "application/json") // or the reply is Python text
	req.Header.Set("User-Agent", UserAgent)
	if !token.Legacy && token.Secret != "" {
		req.Header.Set("Authorization", "bearer "+token.Secret)
	}
	resp, err := via.Do(req)
	if err != nil {
		return nil, networkError(path, err, connected.Load())
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		defer resp.Body.Close()
		answer := response{endpoint: path, status: resp.StatusCode, header: resp.Header, secrets: secrets}
		answer.body, _ = io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // one that is cut short still tells
		return nil, answer.failure()
	}
	return resp, nil
}

// exchange makes one request, reads its whole reply and checks it. A 2xx that fails the check is returned too.
func (c *Client) exchange(
	ctx context.Context, via *http.Client, call Call, token Token, check func(response) error,
) (answer response, err error) {
	if observe := c.controller.config.Observe; observe != nil {
		defer func(began time.Time) {
			if !errors.Is(ctx.Err(), context.Canceled) { // whoever asked has left, which says nothing of the controller
				observe(call.Endpoint(c.mode), time.Since(began), err)
			}
		}(time.Now())
	}
	resp, err := c.open(ctx, via, call, token)
	if err != nil {
		return response{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if err != nil {
		return response{}, networkError(call.Endpoint(c.mode), err, true)
	}
	answer = response{endpoint: call.Endpoint(c.mode), status: resp.StatusCode, body: body}
	return answer, check(answer)
}

// encodeBody builds the body in memory, because the controller does not parse a chunked one.
func encodeBody(call Call, values url.Values) (body []byte, contentType string) {
	if !call.Multipart {
		return []byte(values.Encode()), "application/x-www-form-urlencoded"
	}
	var buffer bytes.Buffer // writing to it cannot fail
	parts := multipart.NewWriter(&buffer)
	for name, list := range values {
		isFile := slices.ContainsFunc(call.Params, func(p Param) bool { return p.Name == name && p.File })
		for _, value := range list {
			if isFile {
				file, _ := parts.CreateFormFile(name, uploadName)
				_, _ = io.WriteString(file, value)
			} else {
				_ = parts.WriteField(name, value)
			}
		}
	}
	_ = parts.Close()
	return buffer.Bytes(), parts.FormDataContentType()
}

func networkError(path string, err error, connected bool) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the URL may hold a legacy key
	}
	switch {
	case !connected:
		return &Error{Kind: ErrUnreachable, Path: path, Words: err.Error()}
	case errors.Is(err, context.DeadlineExceeded):
		return &Error{Kind: ErrTimeout, Path: path}
	}
	return &Error{Kind: ErrBroken, Path: path}
}

// withToken runs a read, and once more with a new token if the first is rejected. It waits out a 429.
func withToken[T any](ctx context.Context, c *Client, read func(Token) (T, error)) (result T, err error) {
	patiently := func(token Token) (T, error) {
		result, err := whileThrottled(ctx, c.controller.config.ReadTimeout, func() (T, error) { return read(token) })
		c.tellIfForbidden(err)
		return result, err
	}
	token, err := c.tokens.Token(ctx)
	if err != nil {
		return result, err
	}
	result, err = patiently(token)
	if !errors.Is(err, ErrUnauthorized) {
		return result, err
	}
	token, err = c.tokens.Renew(ctx, token)
	if err != nil {
		return result, err
	}
	return patiently(token)
}

func (c *Client) tellIfForbidden(err error) {
	watcher, watches := c.tokens.(ForbiddenWatcher)
	if refusal, ok := errors.AsType[*Error](err); ok && watches && errors.Is(err, ErrForbidden) {
		watcher.Forbidden(refusal.Path)
	}
}
