package storage

import (
	"decort-console/internal/catalog/fields"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/resource"
)

// WarnOfImagesNamed looks among the images that anyone would see beside one of an account, or of none.
func WarnOfImagesNamed(f *resource.Form, name *form.Input[string], account, own decort.ID) {
	fields.WarnOfNamesakes(f, name, own, (*decort.Client).Images, decort.Query{}, func(i decort.Image) bool {
		return account == 0 || i.AccountID == 0 || i.AccountID == account
	})
}

// WarnOfDisksNamed looks among the disks of an account.
func WarnOfDisksNamed(f *resource.Form, name *form.Input[string], account, own decort.ID) {
	if account != 0 {
		fields.WarnOfNamesakes(f, name, own, (*decort.Client).Disks, decort.Query{AccountID: account},
			func(d decort.Disk) bool { return d.AccountID == account })
	}
}
