//! URMA networks and PPO for many robots at once.
