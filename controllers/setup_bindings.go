package controllers

import "context"

func (w wiring) setupBindings(context.Context) error { return nil }
