// Package tenancy declares accounts, resource groups and users.
package tenancy
