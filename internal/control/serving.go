package control

// Closing is closed when the server starts to stop.
func (s *Server) Closing() <-chan struct{} { return s.closing }

// RunningApps counts the apps of a stream that runs. It costs far less than [Server.Stream].
func (s *Server) RunningApps(name string) int {
	if status := s.deployer.Status(name); status != nil {
		return len(status.Apps)
	}
	return 0
}
