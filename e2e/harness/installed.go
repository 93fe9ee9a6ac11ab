package harness

// Use makes the installation run another build of bdx.
func (s *Server) Use(bin string) { s.bin = bin }
