"""What turns inputs into risks. Plain data, served without a training library."""
