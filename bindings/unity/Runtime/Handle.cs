using System;

namespace Townsfolk
{
    /// <summary>Something that the native library holds. Dispose of it at any moment and in any order.</summary>
    public abstract class Handle : IDisposable
    {
        // The library never uses a number twice, so one that was freed gives an error and no crash.
        internal readonly ulong Number;

        internal Handle(ulong number)
        {
            Number = number;
        }

        ~Handle()
        {
            Native.townsfolk_free(Number);
        }

        public void Dispose()
        {
            Native.townsfolk_free(Number);
            GC.SuppressFinalize(this);
        }

        // Being a method, this also holds off the finalizer until the call has returned.
        internal void Check(Status status)
        {
            Native.Check(status);
            GC.KeepAlive(this);
        }
    }
}
