// Package pb holds the messages of Karmada's estimator protocol. `make generate` writes them from estimator.proto.
package pb
