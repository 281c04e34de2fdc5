package sim

import "slices"

// The console's OAuth client, which both SSOs know, and the realm of bvs.
const (
	AppID     = "console"
	AppSecret = secretMark + "console"
	Domain    = "dynamix"
)

// The logins that the SSO knows.
const (
	// Tenant administers the account northwind-retail.
	Tenant = "anna"
	// Reader may only read that account.
	Reader = "viktor"
	// Admin runs the platform, and has a small account of her own.
	Admin = "olga"
	// Neighbour administers another account.
	Neighbour = "marat"
	// Stranger can sign in, but the controller does not know them.
	Stranger = "newcomer"
)

type person struct{ Login, Name, Role string }

var people = []person{
	{Tenant, "Anna Sokolova", "Administers the account " + northwind},
	{Reader, "Viktor Orlov", "Can only read " + northwind},
	{Admin, "Olga Petrova", "Platform administrator"},
	{Neighbour, "Marat Galiev", "Administers another account, " + tailspin},
	{Stranger, "New colleague", "Not yet known to the controller"},
}

// Logins lists who can sign in.
func Logins() []string { return each(people, func(p person) string { return p.Login }) }

// Password is what the bvs and legacy authenticators ask of a login.
func Password(login string) string { return login + "-password" }

// AppKey is a login's own decs3o application key.
func AppKey(login string) (id, secret string) { return login + "-app", secretMark + login + "-key" }

func isLogin(login string) bool { return slices.Contains(Logins(), login) }

func isPassword(login, password string) bool { return isLogin(login) && password == Password(login) }
