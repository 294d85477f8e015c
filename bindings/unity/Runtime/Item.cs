using System.Collections.Generic;

namespace Townsfolk
{
    /// <summary>Something that a shop sells.</summary>
    public sealed class Item
    {
        public string Name;
        public string[] Aliases;
        public long Price;

        /// <summary>What it is for, which a player's need is matched against.</summary>
        public string Description;

        /// <summary>The lowest haggled price. Null allows no haggling.</summary>
        public long? Floor;

        /// <summary>What the shop pays for one. Null is half the price.</summary>
        public long? Pays;

        /// <summary>Null never runs out.</summary>
        public long? Stock;

        internal Dictionary<string, object> Entries() => new Dictionary<string, object>
        {
            ["name"] = Name,
            ["aliases"] = Aliases ?? new string[0],
            ["description"] = Description,
            ["price"] = Price,
            ["floor"] = Floor,
            ["pays"] = Pays,
            ["stock"] = Stock,
        };
    }
}
