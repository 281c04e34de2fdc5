package auth

import (
	"slices"
	"strings"
)

// OtherNames lists the users that the same login would be through the other authenticators that are on.
func (a *Authenticator) OtherNames(user string) []string {
	prefix := user[:strings.LastIndex(user, "@")+1]
	var names []string
	if a.Offers(DECS3O) || a.Offers(JWT) {
		names = append(names, prefix+string(DECS3O))
	}
	if a.Offers(BVS) {
		names = append(names, prefix+a.config.Issuer, prefix+strings.TrimRight(a.config.Issuer, "/"))
	}
	if a.Offers(Legacy) {
		names = append(names, prefix+string(Legacy))
	}
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == user })
}
