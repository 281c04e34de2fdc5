package openapi

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/resource"
)

func TestAFieldWithAnIDInItsNameBecomesAPattern(t *testing.T) {
	declare := func(f *resource.Form, vm decort.VM, _ *resource.NoInput) {
		for _, disk := range vm.Disks {
			f.DiskSize(new(int), "size_"+disk.Key(), "Size").Default(disk.SizeGB)
		}
		if f.Describing() {
			resource.Pick(f, new(decort.Image), "image_"+form.IDMark, "Image", resource.Source[decort.Image]{},
				resource.Scope[decort.Image]{})
		}
	}
	kind := resource.Kind[decort.VM]{Actions: []resource.Operation[decort.VM]{
		resource.Action[decort.VM, resource.NoInput]{Slug: "copy", Form: declare}}}
	body := Form(kind.Describe(decort.User).Actions[0].Fields)

	patterns := slices.Sorted(maps.Keys(body.PatternProperties))
	if diff := cmp.Diff([]string{"^image_[0-9]+$", "^size_[0-9]+$"}, patterns); diff != "" {
		t.Fatal(diff)
	}
	if size := body.PatternProperties["^size_[0-9]+$"]; size.Unit != "GB" || size.Default != nil {
		t.Errorf("the size has the unit %q and the default %v, want GB and none", size.Unit, size.Default)
	}
	if len(body.Properties)+len(body.Required) > 0 {
		t.Errorf("it has the fields %v, and requires %v", body.Properties, body.Required)
	}
}
