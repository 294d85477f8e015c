using System;

namespace Townsfolk
{
    /// <summary>Work under way, polled from one thread. It frees itself when it is over.</summary>
    public class Request : Handle
    {
        public bool IsOver => Result != null || Error != null;

        /// <summary>Null until it is done.</summary>
        public Json Result { get; private set; }

        /// <summary>Null unless it has failed.</summary>
        public TownsfolkException Error { get; private set; }

        internal Request(ulong number) : base(number) { }

        /// <summary>Takes the next event, if there is one. A game leaves <c>waitMs</c> at 0.</summary>
        public bool Poll(out RequestEvent next, uint waitMs = 0)
        {
            next = default(RequestEvent);
            if (IsOver) return false;
            Native.Event found;
            Native.Check(Native.townsfolk_poll(Number, waitMs, out found));
            if (found.Kind == EventKind.None) return false;
            next = new RequestEvent { Kind = found.Kind, Text = Native.Read(found.Text), Data = Json.Parse(Native.Read(found.Json)) };
            if (next.Kind == EventKind.Done) Result = next.Data["result"];
            if (next.Kind == EventKind.Failed) Error = new TownsfolkException(found.Status, next.Text);
            // A turn can be interrupted after its end.
            if (IsOver && !(this is Turn)) Dispose();
            // The strings were this request's, so it must not be finalized before here.
            GC.KeepAlive(this);
            return true;
        }

        /// <summary>Blocks until the result, for tools and tests. With nobody to decide, a proposal is vetoed.</summary>
        public Json Wait()
        {
            while (!IsOver)
            {
                if (Poll(out RequestEvent next, 100) && next.Kind == EventKind.Proposal) Check(Native.townsfolk_decide(Number, 0));
            }
            if (Error != null) throw Error;
            return Result;
        }
    }
}
