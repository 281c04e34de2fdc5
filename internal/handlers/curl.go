package handlers

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"decort-console/internal/resource"
	"decort-console/internal/views"
)

// curlOf spells a valid form as a request to the JSON API.
// The token comes from the shell, and secret fields are left out.
func (s *Server) curlOf(r *http.Request, sub *submission, draft *resource.Draft) views.Curl {
	body, leftOut := draft.Form.JSON()
	if draft.Plan.Irreversible {
		body["confirm"] = draft.Plan.Confirmation()
	}
	if sub.Reason != "" {
		body["reason"] = sub.Reason
	}
	if !sub.Later.IsZero() {
		body[runAtField], body[zoneField] = sub.Later.At.Format(time.RFC3339), sub.Later.Zone
	}
	encoded, _ := json.Marshal(body) // strings, lists and booleans
	id := resource.NewID
	if ref := sub.ref(); ref.ID != "" {
		id = url.PathEscape(ref.ID)
	}
	address := s.absolute(r, strings.Join([]string{"/api/v1", string(sub.Mode), sub.Kind, id, draft.Slug}, "/"))
	if sub.Reverts != "" {
		address = s.absolute(r, "/api/v1/jobs/"+sub.Reverts+"/revert")
	}
	return views.Curl{LeftOut: leftOut,
		Line: fmt.Sprintf(`curl -H "Authorization: Bearer $DECORT_JWT" -H 'Content-Type: application/json' -d %s %s`,
			shellWord(string(encoded)), shellWord(address))}
}

// shellWord quotes text for a POSIX shell.
func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
