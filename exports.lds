/* TensorFlow finds the ops through their static registrations, so the op library exports only what
   Python calls in kernels/dataset/python_hooks.cc. */
{
  global: TfExtSetHooks; TfExtAnswerPicture;
  local: *;
};
