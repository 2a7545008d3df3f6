/* TensorFlow finds the ops through their static registrations, so the op library exports only what
   Python calls in kernels/dataset. */
{
  global: TfExtSetHooks; TfExtAnswerPicture; TfExtSetRemoteClient;
  local: *;
};
