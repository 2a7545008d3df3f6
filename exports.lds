/* The op library exports nothing: TensorFlow finds the ops through their static registrations. */
{
  local: *;
};
