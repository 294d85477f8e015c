using System;

namespace Townsfolk
{
    /// <summary>The kind of an error. townsfolk.h describes each.</summary>
    public enum Status
    {
        Ok, NullPointer, BadHandle, BadUtf8, Input, Persona, Model, Download, Remote, CostLimit, Save, InUse, Io, Internal,
    }

    /// <summary>An error whose message names the place and the cure.</summary>
    public sealed class TownsfolkException : Exception
    {
        public Status Status { get; }

        internal TownsfolkException(Status status, string message) : base(message)
        {
            Status = status;
        }
    }
}
