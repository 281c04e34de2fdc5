package store

import (
	"testing"

	"decort-console/internal/i18n"
)

func TestAKeyIsStoredOnceForEachUser(t *testing.T) {
	s := openEmpty(t)
	for _, user := range []string{"anna", "anna", "boris"} {
		noError(t, s.AddNotice(t.Context(), Notice{User: user, Key: "once", Text: i18n.Raw("Look")}))
	}
	owners, err := selectAll(t.Context(), s.readers, scanOne[string], `SELECT owner FROM notices ORDER BY id`)
	noError(t, err)
	expectIDs(t, "those told", owners, "anna", "boris")
}
