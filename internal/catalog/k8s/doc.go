// Package k8s declares Kubernetes clusters and the templates that they are made from.
package k8s
