package e2e

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/auth"
	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/resource"
)

var update = flag.Bool("update", false, "rewrite the table in docs/capabilities.md")

// partlyUnconfirmed are the actions that every API version has, but with options whose names are inferred.
var partlyUnconfirmed = []string{"vms/create", "vms/edit", "vms/pin", "vms/attach-nic", "vms/resize"}

// abilities are the slugs of all that a mode can do with a kind, with their marks.
func abilities(w *harness.World, kind resource.AnyKind, mode decort.Mode) (slugs []string) {
	if !kind.About().Modes.Has(mode) {
		return nil
	}
	config := w.Config.Controller
	config.Version = decort.V388 // which is told what it lacks
	ctx, client := w.T.Context(), decort.NewController(config).
		Client(mode, auth.FromJWT(w.Sim.Token(harness.ModeUsers[string(mode)])).Bearer())
	listing, err := kind.List(ctx, client, decort.Query{Page: 1, Size: 1}, "")
	expect.NoError(w.T, err)
	if len(listing.Items) == 0 {
		w.T.Fatalf("the simulator has no %s for %s mode", kind.About().Slug, mode)
	}
	slugs = []string{"view"}
	for _, id := range []string{resource.NewID, listing.Items[0].Record.Key()} {
		offers, err := kind.Offers(ctx, client, id)
		expect.NoError(w.T, err)
		for _, offer := range offers {
			slug := "`" + offer.Slug + "`"
			if id == resource.NewID {
				slug = "`new/" + offer.Slug + "`"
			}
			if strings.Contains(string(offer.Blocked.Key), "needs platform API") {
				slug += "†"
			} else if slices.Contains(partlyUnconfirmed, kind.About().Slug+"/"+offer.Slug) {
				slug += "‡"
			}
			if slices.ContainsFunc(kind.BulkOffers(client), func(o display.Offer) bool {
				return o.Slug == offer.Slug
			}) {
				slug = "**" + slug + "**"
			}
			slugs = append(slugs, slug)
		}
	}
	return slugs
}

func TestCapabilitiesAreDocumented(t *testing.T) {
	const path, heading = "../docs/capabilities.md", "| Kind | Both modes | User mode only | Admin mode only |\n|---|---|---|---|\n"
	w := harness.NewWorld(t)
	var table strings.Builder
	for _, kind := range catalog.Kinds {
		user, admin := abilities(w, kind, decort.User), abilities(w, kind, decort.Admin)
		cell := func(slugs, others []string, shared bool) string {
			return strings.Join(slices.DeleteFunc(slices.Clone(slugs), func(s string) bool {
				return slices.Contains(others, s) != shared
			}), ", ")
		}
		fmt.Fprintf(&table, "| %s, `%s` | %s | %s | %s |\n", kind.About().Title, kind.About().Slug,
			cell(user, admin, true), cell(user, admin, false), cell(admin, user, false))
	}
	doc, err := os.ReadFile(path)
	expect.NoError(t, err)
	before, rest, _ := strings.Cut(string(doc), heading)
	documented, after, _ := strings.Cut(rest, "\n## ")
	if *update {
		expect.NoError(t, os.WriteFile(path, []byte(before+heading+table.String()+"\n## "+after), 0o600))
		return
	}
	expect.Equal(t, "the table, which -update rewrites", documented, table.String())
}
