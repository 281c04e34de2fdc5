// Package storage declares disks, images and storage endpoints (SEPs).
package storage
