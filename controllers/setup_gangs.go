package controllers

import "context"

func (w wiring) setupGangs(context.Context) error { return nil }
