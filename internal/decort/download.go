package decort

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
)

var gzipMagic = []byte{0x1f, 0x8b}

// An Archive is a tar.gz on its way from the controller. It may be gigabytes, so it is never held in memory.
type Archive struct {
	// Size is -1 if the controller does not say.
	Size int64
	body *bufio.Reader
	io.Closer
}

// WriteTo copies the archive and fails if it is cut short.
func (a *Archive) WriteTo(w io.Writer) (int64, error) {
	if a.Size >= 0 {
		return io.Copy(w, a.body)
	}
	// With no length, a proxy can make a broken reply look finished. Only gzip's own trailer tells.
	counted := &countingWriter{w: w}
	content, err := gzip.NewReader(io.TeeReader(a.body, counted))
	if err == nil {
		_, err = io.Copy(io.Discard, content)
	}
	return counted.n, err
}

type countingWriter struct {
	w io.Writer
	n int64
}

func (c *countingWriter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.n += int64(n)
	return n, err
}

// archive starts a download. Its first byte may take minutes, so only ctx limits it.
func (c *Client) archive(ctx context.Context, call Call) (*Archive, error) {
	resp, err := withToken(ctx, c, func(token Token) (*http.Response, error) {
		return c.open(ctx, c.controller.oneShot, call, token)
	})
	if err != nil {
		return nil, err
	}
	body := bufio.NewReaderSize(resp.Body, 64<<10)
	if start, _ := body.Peek(len(gzipMagic)); !bytes.Equal(start, gzipMagic) {
		_ = resp.Body.Close()
		return nil, &Error{Kind: ErrGarbled, Path: call.Endpoint(c.mode), Status: resp.StatusCode}
	}
	return &Archive{Size: resp.ContentLength, body: body, Closer: resp.Body}, nil
}

// text reads a reply that is either a JSON string or bare text.
func (c *Client) text(ctx context.Context, call Call) (string, error) {
	body, err := c.readBody(ctx, call)
	if err != nil {
		return "", err
	}
	return unquote(body), nil
}
