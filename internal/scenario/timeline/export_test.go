package timeline

// Peek reads the timeline while it is being recorded.
func (r *Recorder) Peek(read func(*Timeline)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	read(&r.timeline)
}
